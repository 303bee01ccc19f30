import type { Promotion, Refusal } from "./promotion.ts"
import type { TriageDecision } from "./question.ts"
import type { OracleFigures } from "./oracle.ts"
import type { VerdictKind } from "./verdict.ts"

/** A verdict as the work-ledger holds it: pointers and hashes, never recorded data. */
export interface VerdictRow {
  readonly verdictId: string
  readonly adapter: string
  readonly unit: string
  readonly verdict: VerdictKind
  readonly unverifiableReason: string | null
  readonly parityRate: number
  readonly threshold: number
  readonly declaredThreshold: number
  readonly sampleSize: number
  readonly evidenceBundleUrl: string
  readonly selfCheckPassed: boolean
  readonly verifiedAt: string
  readonly harnessVersion: string
  readonly fixtureSetHash: string | null
  readonly ruleSetHash: string
  readonly candidateHash: string
  readonly configHash: string
  /** The candidate's sources changed while the run was under way. */
  readonly candidateChanged: boolean
  readonly recordedAt: string | null
  /** When the set passes the adapter's window; null if it never does. */
  readonly staleAt: string | null
  readonly durationMs: number
  readonly divergences: ReadonlyArray<{
    readonly signature: string
    readonly field: string
    readonly change: string
    readonly count: number
  }>
  readonly oracles: ReadonlyArray<OracleFigures>
}

/** What the stages and commands tell the work-ledger. */
export type WorkEvent =
  | ({ readonly type: "verdict" } & VerdictRow)
  | {
      readonly type: "rule-changed"
      readonly adapter: string
      readonly action: "add" | "retire"
      readonly ruleId: string
      readonly field: string
      readonly reason: string
      readonly author: string
      readonly ruleSetHash: string
    }
  | {
      readonly type: "sign-off"
      readonly adapter: string
      readonly class: string
      readonly by: string
      readonly reason: string
      readonly maskingRulesHash: string
    }
  | {
      readonly type: "threshold-override"
      readonly adapter: string
      readonly unit: string
      readonly declared: number
      readonly used: number
      readonly author: string
    }
  | {
      readonly type: "lab-boot"
      readonly stack: string
      readonly result: "READY" | "FAILED"
      readonly durationMs: number
      readonly digest: string
    }
  | {
      readonly type: "fixtures"
      readonly action: "erase" | "expire" | "purge" | "quarantine" | "archive" | "pci-read"
      readonly adapter: string
      readonly unit: string
      readonly fixtureSetHash: string
      readonly count: number
      readonly author: string
    }
  | {
      readonly type: "triage-decision"
      readonly adapter: string
      readonly unit: string
      readonly questionId: string
      readonly decision: TriageDecision
      readonly reason: string
      readonly author: string
    }
  | {
      readonly type: "question-delivered"
      readonly adapter: string
      readonly unit: string
      readonly questionId: string
    }

/** The log also holds what only the work-ledger itself writes. */
export type LoggedEvent =
  | WorkEvent
  | Promotion
  | Refusal
  | { readonly type: "submission-rejected"; readonly digest: string; readonly problem: string }
