import type { HarnessConfig } from "../../src/kernel/settings/settings.ts"

export default {
  legacy: { lab: "forex" },
  candidate: {
    command: ["node", "--import", "tsx", "labs/forex/rewrite/server.ts"],
    sources: ["labs/forex/rewrite/**"],
  },
  units: { rates: {} },
} satisfies HarnessConfig["adapters"][string]
