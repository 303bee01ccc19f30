import type { HarnessConfig } from "../../src/kernel/settings/settings.ts"

export default {
  legacy: { lab: "tariff" },
  candidate: {
    command: ["node", "--import", "tsx", "labs/tariff/rewrite/server.ts"],
    sources: ["labs/tariff/rewrite/**"],
  },
  units: { postage: {} },
} satisfies HarnessConfig["adapters"][string]
