import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Failure } from "../model/failure.ts"
import type { FixtureSet, Segment, SetOrigin } from "../model/fixture-set.ts"
import type { AddressedFixture } from "../model/fixture.ts"
import type { FixtureCorrupt, FixtureErased, NoFixtures } from "../model/unverifiable.ts"

/** A recording under way. Until it is frozen it is incomplete, and nothing replays it. */
export interface SetWriter {
  readonly recordingId: string
  /** How many fixtures a killed recording of the same origin had made durable. */
  readonly resumed: number
  /** The segment that the next `append` lands in, whole. */
  readonly segment: () => number
  /** Durable when it returns. Once one has failed, so does every later one. */
  readonly append: (fixtures: ReadonlyArray<AddressedFixture>) => Effect.Effect<void, Failure>
  /** Fails with NoFixtures, and leaves nothing, if nothing was appended. */
  readonly freeze: Effect.Effect<FixtureSet, NoFixtures | Failure>
  /** Drops the recording. */
  readonly abandon: Effect.Effect<void, Failure>
}

export class FixtureStore extends Context.Tag("parity-harness/FixtureStore")<
  FixtureStore,
  {
    /** Starts a set, or with `resume` continues the incomplete one of the same origin. One at a time for a unit. */
    readonly begin: (origin: SetOrigin, resume: boolean) => Effect.Effect<SetWriter, Failure, Scope.Scope>
    /** The set of that id, or the unit's newest. A newest set that was destroyed is never replaced by an older one. */
    readonly find: (
      adapter: string,
      unit: string,
      id?: string,
    ) => Effect.Effect<FixtureSet, NoFixtures | FixtureCorrupt | FixtureErased | Failure>
    /** One segment, checked against its hash. */
    readonly read: (set: FixtureSet, index: number) => Effect.Effect<Segment, FixtureCorrupt | FixtureErased | Failure>
  }
>() {}
