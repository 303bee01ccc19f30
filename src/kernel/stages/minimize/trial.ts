import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import type { Comparer } from "../../compare/comparer.ts"
import { type Difference, isChange } from "../../compare/difference.ts"
import { Renaming } from "../../compare/renaming.ts"
import { type Answer, isAnswered } from "../../model/answer.ts"
import { isWrite, type Side } from "../../model/exchange.ts"
import type { Failure } from "../../model/failure.ts"
import type { Unverifiable } from "../../model/unverifiable.ts"
import { type Driver, openDriver } from "../../replay/driver.ts"
import { playStep } from "../../replay/pass.ts"
import { type Planned, Planner } from "../../replay/plan.ts"
import { Player } from "../../replay/player.ts"
import type { Targets } from "../../replay/targets.ts"
import { generalField } from "../../rules/field.ts"
import type { Masking } from "../../services/masker.ts"
import type { Observer } from "../../services/observer.ts"
import type { Replayer } from "../../services/replayer.ts"

export interface Bench {
  /** A side for the length of one try. */
  readonly driver: (side: Side) => Trying<Driver, Scope.Scope>
  readonly masking: Masking
  readonly comparer: Comparer
  /** Whether each try starts from the reset hooks. */
  readonly resets: boolean
  /** The field that has to diverge, with `[*]` for each index. */
  readonly field: string
}

type Trying<A, R = never> = Effect.Effect<A, Unverifiable | Failure, Replayer | Observer | R>

/** Attaching shadow-taps takes seconds, so both sides stay open for all tries, unless they need the same port. */
export const driversOf = (targets: Targets): Trying<Bench["driver"], Scope.Scope> =>
  Effect.gen(function* () {
    const open: Bench["driver"] = (side) => Effect.flatMap(targets.get(side), openDriver)
    const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
    return yield* Effect.all({ legacy: open("legacy"), candidate: open("candidate") }, { concurrency: 2 }).pipe(
      Scope.extend(scope),
      Effect.map(
        (both): Bench["driver"] =>
          (side) =>
            Effect.succeed(both[side]),
      ),
      Effect.catchTag("TapUnavailable", () => Effect.as(Scope.close(scope, Exit.void), open)),
    )
  })

const play = (
  { driver: driverOf, masking, comparer, resets }: Bench,
  side: Side,
  steps: ReadonlyArray<Planned>,
): Trying<Array<Answer>> =>
  Effect.gen(function* () {
    const driver = yield* driverOf(side)
    const planner = new Planner(comparer, masking, { writes: 1, count: steps.length })
    const player = new Player(driver, masking, comparer, planner)
    yield* resets ? driver.reset : (driver.watch?.discard ?? Effect.void)
    const answers: Array<Answer> = []
    for (const [at, step] of steps.entries()) {
      const planned = { ...planner.plan(step.fixture, at, step), isSealed: step.isSealed, complete: step.complete }
      const { answer } = yield* playStep(driver, player, planned, at === steps.length - 1)
      answers.push(answer)
      if (!isAnswered(answer) && isWrite(step.request)) break
    }
    return answers
  }).pipe(Effect.scoped)

/**
 * Plays some steps against both targets and compares the two with each other. Gives the last step's difference at the
 * field, provided that legacy still answers it with the recorded status: otherwise it would be another fault.
 */
export const tryOut = (bench: Bench, steps: ReadonlyArray<Planned>): Trying<Difference | undefined> =>
  Effect.gen(function* () {
    const legacy = yield* play(bench, "legacy", steps)
    const candidate = yield* play(bench, "candidate", steps)
    const renaming = new Renaming()
    let found: Difference | undefined
    for (const [at, { fixture }] of steps.entries()) {
      const [ours, theirs] = [legacy[at], candidate[at]]
      if (ours === undefined || theirs === undefined || !isAnswered(ours) || !isAnswered(theirs)) return undefined
      const { differences } = bench.comparer.compare(
        bench.comparer.read({ request: fixture.request, observed: ours }),
        theirs,
        renaming,
      )
      const isSameCase = ours.response.status === fixture.observed.response.status
      found = differences.find(
        (difference) => isSameCase && isChange(difference) && generalField(difference.path) === bench.field,
      )
    }
    return found
  })
