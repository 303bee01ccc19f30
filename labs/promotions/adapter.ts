import type { HarnessConfig } from "../../src/kernel/settings/settings.ts"

const promotions: HarnessConfig["adapters"][string] = {
  legacy: { decide: "labs/promotions/legacy/eligibility.ts" },
  candidate: { decide: "labs/promotions/rewrite/eligibility.ts", sources: ["labs/promotions/rewrite/**"] },
  units: {
    // Free shipping now reaches Switzerland.
    eligibility: { declaredScope: [/^shipping-ch-/] },
  },
}

export default promotions
