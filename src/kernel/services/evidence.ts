import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import type { SegmentAnswers } from "../model/answer.ts"
import type { Basis, CitedSelfCheck, SelfCheckClaim } from "../model/basis.ts"
import type { Failure } from "../model/failure.ts"
import type { FixtureDiff } from "../model/findings.ts"
import type { Segment } from "../model/fixture-set.ts"
import type { Report } from "../model/report.ts"

export interface BundleOptions {
  readonly verdictId: string
  /** The folder in which the bundle's own folder is made. */
  readonly out?: string
  /** Covers every input of the run. A killed run with the same key, not long ago, is continued. None: never. */
  readonly resumeKey?: string
}

/** A bundle under way. Nothing of it is visible as a bundle until `finish` returns. */
export interface BundleWriter {
  /** Where it will stand: the verdict's `evidenceBundle`. */
  readonly location: string
  /** How many leading segments a killed run had committed. */
  readonly committed: number
  /** The answers that it committed for one of them. */
  readonly recall: (segment: Segment) => Effect.Effect<SegmentAnswers, Failure>
  /** Commits one segment. Called in order, for recalled segments too. */
  readonly add: (
    segment: Segment,
    answers: SegmentAnswers,
    diffs: ReadonlyArray<FixtureDiff>,
  ) => Effect.Effect<void, Failure>
  /** Renders, signs and publishes. */
  readonly finish: (report: Report) => Effect.Effect<void, Failure>
}

/** A stored run, as it can be judged again. */
export interface StoredRun {
  readonly verdictId: string
  readonly basis: Basis
  readonly segments: Stream.Stream<{ readonly segment: Segment; readonly answers: SegmentAnswers }, Failure>
}

export class Evidence extends Context.Tag("parity-harness/Evidence")<
  Evidence,
  {
    readonly begin: (options: BundleOptions) => Effect.Effect<BundleWriter, Failure, Scope.Scope>
    /** The adapter's stored runs, newest first. */
    readonly runs: (adapter: string) => Stream.Stream<StoredRun, Failure>
    /** Signs and keeps the fact that a self-check passed, unless it is kept already. */
    readonly attestSelfCheck: (claim: SelfCheckClaim) => Effect.Effect<void, Failure>
    /** That statement, if a trusted key signed it. */
    readonly findSelfCheck: (claim: SelfCheckClaim) => Effect.Effect<CitedSelfCheck | undefined, Failure>
  }
>() {}
