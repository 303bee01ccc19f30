import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SideEffect } from "../model/exchange.ts"
import type { Failure } from "../model/failure.ts"
import type { RawRequest, RawResponse, RawSideEffect } from "../model/raw.ts"
import type { TapUnavailable, TargetNotAllowed } from "../model/unverifiable.ts"
import type { Target } from "./lab.ts"

/** What the recording holds of a step's effects. */
export interface Expectation {
  /** Of its response. */
  readonly status: number
  readonly effects: ReadonlyArray<SideEffect>
  /** The real answers to its outbound calls, in the order of the effects that have one. */
  readonly answers: ReadonlyArray<RawResponse>
}

/** One side's shadow-taps, attached. Watched steps run one at a time. */
export interface Watch {
  /** Opens a step. With no expectation it is being recorded, and only then are outbound calls forwarded. */
  readonly begin: (expectation?: Expectation) => Effect.Effect<void, TapUnavailable>
  /** The open step's request as it is to be sent, with each tap's correlation header. The original is what is stored. */
  readonly correlate: (request: RawRequest) => RawRequest
  /** Tells the open step's status, or that it got no answer. */
  readonly answered: (status: number | undefined) => void
  /** Waits for the step's effects to settle, and gives them. */
  readonly settle: Effect.Effect<ReadonlyArray<RawSideEffect>, TapUnavailable>
  /** Waits longer, proves that every tap is still attached, and gives what came after the last step. */
  readonly drain: Effect.Effect<ReadonlyArray<RawSideEffect>, TapUnavailable>
  /** Forgets everything seen so far, such as what a reset hook did. */
  readonly discard: Effect.Effect<void, TapUnavailable>
  /** Carries out a `PUBLISH` step. */
  readonly publish: (request: RawRequest) => Effect.Effect<void, TapUnavailable>
}

export class Observer extends Context.Tag("parity-harness/Observer")<
  Observer,
  {
    /** Gives the watch once every tap has proved that it is attached; none when the unit watches nothing. */
    readonly watch: (
      target: Target,
    ) => Effect.Effect<Watch | undefined, TapUnavailable | TargetNotAllowed | Failure, Scope.Scope>
  }
>() {}
