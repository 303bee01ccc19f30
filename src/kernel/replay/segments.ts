import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Failure } from "../model/failure.ts"
import type { FixtureSet, Segment } from "../model/fixture-set.ts"
import { type Fixture, isTombstone } from "../model/fixture.ts"
import type { Unverifiable } from "../model/unverifiable.ts"
import { FixtureStore } from "../services/fixture-store.ts"
import { Vault } from "../services/vault.ts"
import type { Planned, Planner } from "./plan.ts"

/** A run of a set's segments. `to` is the first one left out. */
export interface Range {
  readonly from?: number
  readonly to?: number
}

export const segmentsOf = (
  set: FixtureSet,
  { from = 0, to }: Range = {},
): Stream.Stream<Segment, Unverifiable | Failure, FixtureStore> =>
  Stream.fromIterable([...set.segments.keys()].slice(from, to)).pipe(
    Stream.mapEffect((index) => Effect.flatMap(FixtureStore, (store) => store.read(set, index))),
  )

export const fixturesOf = (set: FixtureSet): Stream.Stream<Fixture, Unverifiable | Failure, FixtureStore> =>
  Stream.mapConcat(segmentsOf(set), ({ entries }) => entries.filter((entry): entry is Fixture => !isTombstone(entry)))

/** The position in the set of a segment's first fixture. */
export const firstPosition = (set: FixtureSet, segment: number): number =>
  set.segments.slice(0, segment).reduce((sum, { count }) => sum + count, 0)

export interface PlannedSegment {
  readonly segment: Segment
  /** Undefined for an erased fixture. */
  readonly steps: ReadonlyArray<Planned | undefined>
}

export const planSegment = (
  set: FixtureSet,
  planner: Planner,
  segment: Segment,
): Effect.Effect<PlannedSegment, Unverifiable | Failure, Vault> =>
  Effect.gen(function* () {
    const sealed = yield* (yield* Vault).open({ recordingId: set.recordingId, segment: segment.index })
    const first = firstPosition(set, segment.index)
    const steps = segment.entries.map((entry, at) =>
      isTombstone(entry) ? undefined : planner.plan(entry, first + at, sealed.get(entry.id)),
    )
    return { segment, steps }
  })
