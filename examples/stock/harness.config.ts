import type { HarnessConfig } from "parity-harness"
import { journalTap } from "./journal-tap.ts"

const side = (name: string) =>
  ({
    command: ["node", `${name}.mjs`],
    reset: { request: "DELETE /reservations" },
    effects: {
      journal: {
        kind: "custom",
        tap: journalTap(new URL(`${name}.log`, import.meta.url)),
        timeoutMs: 1000,
        drainMs: 200,
      },
    },
  }) as const

export default {
  adapters: {
    stock: {
      legacy: side("legacy"),
      candidate: { ...side("rewrite"), sources: ["rewrite.mjs"] },
      units: { reservations: { mutations: true } },
    },
  },
} satisfies HarnessConfig
