import type { VerdictKind } from "./verdict.ts"
import type { VerdictRow } from "./work-event.ts"

export interface UnitOverview {
  readonly unit: string
  readonly newest: VerdictRow
  /** A question that the newest verdict opened or repeated is open. */
  readonly openQuestion: boolean
  /** What bars a promotion on the newest verdict's own inputs, whatever that verdict says. */
  readonly barred: "DIVERGED" | "FIXTURE_ERASED" | "BUNDLE_ERASED" | null
}

/** `verdicts`, `selfChecksPassed`, `unverifiable` and `durationMs` cover the window. */
export interface AdapterOverview {
  readonly adapter: string
  /** Every unit that has a verdict, however old. */
  readonly units: ReadonlyArray<UnitOverview>
  readonly verdicts: Readonly<Record<VerdictKind, number>>
  readonly selfChecksPassed: number
  /** By reason. */
  readonly unverifiable: Readonly<Record<string, number>>
  /** By nearest rank; null with no verdict in the window. */
  readonly durationMs: { readonly p50: number; readonly p99: number } | null
  readonly rules: {
    readonly added: number
    readonly retired: number
    readonly addedInWindow: number
    readonly retiredInWindow: number
  }
  /** The latest figures of each oracle. */
  readonly oracles: VerdictRow["oracles"]
}

/** A tenant's aggregates, in order of name. They hold no author, and no recorded value. */
export interface WorkOverview {
  readonly adapters: ReadonlyArray<AdapterOverview>
  /** In the window. */
  readonly labBoots: ReadonlyArray<{ readonly stack: string; readonly ready: number; readonly failed: number }>
}
