/** What only the workspace can see. */
export const LOCAL_REFUSALS = ["NO_FIXTURES", "FIXTURE_CORRUPT", "FIXTURE_ERASED", "LAB_CHANGED"] as const
export type LocalRefusal = (typeof LOCAL_REFUSALS)[number]

export const REFUSALS = [
  ...LOCAL_REFUSALS,
  "NOT_VERIFIED",
  "DIVERGED",
  "SELF_CHECK_FAILED",
  "UNVERIFIABLE",
  "THRESHOLD_LOWERED",
  "FIXTURE_STALE",
  "BUNDLE_ERASED",
] as const
export type RefusalReason = (typeof REFUSALS)[number]

/** A verdict counts for a promotion only if it was reached on these. */
export interface Inputs {
  readonly candidateHash: string
  readonly fixtureSetHash: string | null
  readonly ruleSetHash: string
  readonly configHash: string
}

interface Subject extends Inputs {
  readonly adapter: string
  readonly unit: string
  readonly author: string
}

export interface PromotionRequest extends Subject {
  /** Has the request refused, whatever the verdicts say. */
  readonly obstacle?: LocalRefusal
}

export interface Promotion extends Subject {
  readonly type: "promotion"
  readonly verdictId: string
}

export interface Refusal extends Subject {
  readonly type: "refusal"
  readonly reason: RefusalReason
  /** The verdict that stands in the way, if one does. */
  readonly verdictId: string | null
}
