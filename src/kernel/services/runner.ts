import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import type { SegmentAnswers } from "../model/answer.ts"
import type { Basis } from "../model/basis.ts"
import type { Side } from "../model/exchange.ts"
import type { Failure } from "../model/failure.ts"
import type { FixtureSet, Segment } from "../model/fixture-set.ts"
import type { Report } from "../model/report.ts"
import type { Unverifiable } from "../model/unverifiable.ts"
import type { Unit } from "../settings/unit.ts"

/** Replay a set, or a run of its segments, against some sides. */
export interface ReplayJob extends Pick<Basis, "ruleSet" | "policy" | "candidateHash"> {
  readonly unit: Unit
  readonly set: FixtureSet
  readonly sides: ReadonlyArray<Side>
  readonly from: number
  /** The first segment left out. The set's end when not given. */
  readonly to?: number
}

export interface Replayed {
  readonly segment: Segment
  readonly answers: SegmentAnswers
  /** How the targets ran that gave the answers, if this process did not start them. */
  readonly lab?: Report["lab"]
}

/**
 * Collects answers somewhere other than this process. It only collects: the stage that asked judges them all, so a
 * verdict cannot depend on where they came from. Without this service, verify replays by itself.
 */
export class Runner extends Context.Tag("parity-harness/Runner")<
  Runner,
  {
    /** Segments in order. */
    readonly replay: (job: ReplayJob) => Stream.Stream<Replayed, Unverifiable | Failure>
  }
>() {}

/** Where workers leave a run's answers for the process that judges them. */
export interface AnswerDrop {
  /** Gives the hash by which to fetch them. */
  readonly put: (runId: string, replayed: Replayed) => Effect.Effect<string, Failure>
  readonly get: (runId: string, segment: Segment, hash: string) => Effect.Effect<SegmentAnswers, Failure>
  /** Names a new run, whose answers are removed when the scope closes. */
  readonly open: Effect.Effect<string, Failure, Scope.Scope>
}
