import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { makeComparer } from "../compare/comparer.ts"
import type { Prepared } from "../judge/judge.ts"
import type { Answer } from "../model/answer.ts"
import type { Side } from "../model/exchange.ts"
import type { Failure } from "../model/failure.ts"
import type { Unverifiable } from "../model/unverifiable.ts"
import type { FixtureStore } from "../services/fixture-store.ts"
import { Masker } from "../services/masker.ts"
import type { Observer } from "../services/observer.ts"
import type { Replayer } from "../services/replayer.ts"
import type { Replayed, ReplayJob } from "../services/runner.ts"
import type { Vault } from "../services/vault.ts"
import type { Unit } from "../settings/unit.ts"
import { openDriver } from "./driver.ts"
import { concurrentPass, orderedPass, type Pass, unansweredPass } from "./pass.ts"
import { Planner } from "./plan.ts"
import { type Played, Player } from "./player.ts"
import { firstPosition, planSegment, segmentsOf } from "./segments.ts"
import type { Targets } from "./targets.ts"

export type ReplayServices = FixtureStore | Vault | Masker | Replayer | Observer
type Replay = Stream.Stream<Replayed & { readonly prepared?: Prepared }, Unverifiable | Failure, ReplayServices>

/** Whether the unit's side effects are compared, which takes one step at a time. */
export const isWatched = ({ settings, adapterSettings: { legacy, candidate } }: Unit): boolean =>
  (settings.effects ?? Object.keys({ ...legacy.effects, ...candidate.effects })).length > 0

export const isOrdered = ({ set, unit }: ReplayJob): boolean => set.writes > 0 || isWatched(unit)

const answersOf = (played: ReadonlyArray<Played>): Array<Answer> => played.map(({ answer }) => answer)

/** Plays the job's segments against its sides at once. */
const together = (job: ReplayJob, targets: Targets): Replay =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const { unit, set, sides } = job
      const masking = yield* (yield* Masker).forReplay(unit, set)
      const comparer = makeComparer(job.ruleSet.rules, job.policy)
      const planner = new Planner(comparer, masking, set)
      const open = (side: Side): Effect.Effect<Pass, Unverifiable | Failure, Replayer | Observer | Scope.Scope> =>
        Effect.gen(function* () {
          const driver = yield* openDriver(yield* targets.get(side))
          const player = new Player(driver, masking, comparer, planner)
          if (set.writes > 0 && unit.settings.mutations) yield* driver.reset
          return isOrdered(job) ? orderedPass(driver, player, set) : concurrentPass(driver, player)
        }).pipe(
          // The self-check outranks this, so it still has to run.
          Effect.catchTag("CandidateUnreachable", ({ detail }) =>
            Effect.succeed(unansweredPass({ failure: "unreachable", detail })),
          ),
        )
      const passes = yield* Effect.forEach(sides, open)
      return segmentsOf(set, job).pipe(
        Stream.buffer({ capacity: 1 }),
        Stream.mapEffect((read) =>
          Effect.gen(function* () {
            const { segment, steps } = yield* planSegment(set, planner, read)
            const played = yield* Effect.forEach(passes, (pass) => pass(steps), { concurrency: "unbounded" })
            const bySide = <A>(part: (own: ReadonlyArray<Played>) => A): Partial<Record<Side, A>> =>
              Object.fromEntries(sides.map((side, at) => [side, part(played[at]!)]))
            const comparisons = bySide((own) => own.map(({ comparison }) => comparison))
            return {
              segment,
              answers: bySide(answersOf),
              prepared: { readings: steps.map((step) => step?.reading), ...comparisons },
            }
          }),
        ),
      )
    }),
  )

/** Legacy's whole pass and then the candidate's, because the two may share a database, a broker or a port. */
const inTurn = (job: ReplayJob, targets: Targets): Replay =>
  together({ ...job, sides: ["legacy"] }, targets).pipe(
    Stream.map(({ answers }) => answers.legacy),
    Stream.runCollect,
    Effect.map(Chunk.toArray),
    Effect.map((legacy) =>
      Stream.map(together({ ...job, sides: ["candidate"] }, targets), ({ segment, answers }) => ({
        segment,
        answers: { legacy: legacy[segment.index - job.from], ...answers },
      })),
    ),
    Stream.unwrap,
  )

/** Replays a job from this process. Nothing is sent until the key is at hand and both targets are allowed. */
export const replay = (job: ReplayJob, targets: Targets): Replay =>
  Effect.gen(function* () {
    yield* (yield* Masker).forReplay(job.unit, job.set)
    for (const side of job.sides) yield* Effect.catchTag(targets.get(side), "CandidateUnreachable", () => Effect.void)
    return isOrdered(job) && job.sides.length > 1 ? inTurn(job, targets) : together(job, targets)
  }).pipe(Stream.unwrap)

/** Whether each segment can be replayed without the earlier ones, as resuming and sharding need. It reads the whole set. */
export const isDivisible = (
  job: ReplayJob,
): Effect.Effect<boolean, Unverifiable | Failure, FixtureStore | Vault | Masker> =>
  Effect.gen(function* () {
    if (isOrdered(job)) return false
    const { unit, set } = job
    const masking = yield* (yield* Masker).forReplay(unit, set)
    const planner = new Planner(makeComparer(job.ruleSet.rules, job.policy), masking, set)
    return yield* segmentsOf(set).pipe(
      Stream.mapEffect((segment) => planSegment(set, planner, segment)),
      Stream.runFoldWhile(true as boolean, Boolean, (_, { segment, steps }) => {
        const first = firstPosition(set, segment.index)
        return steps.every((step) => [...(step?.needs?.values() ?? [])].every(({ position }) => position >= first))
      }),
    )
  })
