import type { PromotionRequest } from "../../src/kernel/model/promotion.ts"
import type { VerdictRow } from "../../src/kernel/model/work-event.ts"

type VerdictEvent = VerdictRow & { type: "verdict" }

/** What `parity()` and its kin were reached on. */
export const INPUTS = {
  adapter: "shop",
  unit: "items",
  candidateHash: "sha256:code",
  fixtureSetHash: "sha256:set",
  ruleSetHash: "sha256:rules",
  configHash: "sha256:config",
}

let made = 0

export const parity = (more: Partial<VerdictRow> = {}): VerdictEvent => ({
  type: "verdict",
  verdictId: `v-${process.pid}-${++made}`,
  ...INPUTS,
  verdict: "PARITY",
  unverifiableReason: null,
  parityRate: 1,
  threshold: 1,
  declaredThreshold: 1,
  sampleSize: 100,
  evidenceBundleUrl: `bundles/${made}`,
  selfCheckPassed: true,
  verifiedAt: new Date().toISOString(),
  harnessVersion: "0.1.0",
  candidateChanged: false,
  recordedAt: "2026-01-01T00:00:00.000Z",
  staleAt: null,
  durationMs: 400,
  divergences: [],
  oracles: [],
  ...more,
})

export const divergence = (field = "response.body.total", count = 10) => ({
  signature: `signature of ${field}`,
  field,
  change: "value changed",
  count,
})

export const diverged = (more: Partial<VerdictRow> = {}) =>
  parity({ verdict: "DIVERGED", parityRate: 0.9, divergences: [divergence()], ...more })

export const unverifiable = (unverifiableReason = "LAB_BOOT_FAILED", more: Partial<VerdictRow> = {}) =>
  parity({ verdict: "UNVERIFIABLE", unverifiableReason, parityRate: 0, ...more })

export const promotionRequest = (more: Partial<PromotionRequest> = {}): PromotionRequest => ({
  ...INPUTS,
  author: "test",
  ...more,
})
