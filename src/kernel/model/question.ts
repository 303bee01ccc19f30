export const TRIAGE_DECISIONS = ["regression", "acceptable", "rule-proposed"] as const
export type TriageDecision = (typeof TRIAGE_DECISIONS)[number]

export const QUEUES = ["diverged", "unverifiable"] as const
export type Queue = (typeof QUEUES)[number]

/** One way in which a unit diverges, or one reason for which it cannot be verified. */
export interface Question {
  readonly id: string
  readonly queue: Queue
  readonly adapter: string
  readonly unit: string
  /** In the queue `unverifiable`, the reason. */
  readonly field: string
  readonly change: string
  readonly openedAt: string
  /** The verdict that opened it. */
  readonly openedBy: string
  /** How many verdicts showed it. The next three describe the newest of them. */
  readonly seen: number
  readonly verdictId: string
  readonly evidenceBundleUrl: string
  readonly fixtures: number
  /** Undecided, or back after the unit had reached PARITY since the decision. */
  readonly open: boolean
  readonly decision: {
    readonly decision: TriageDecision
    readonly reason: string
    readonly author: string
    readonly at: string
  } | null
}
