import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { makeComparer } from "../../compare/comparer.ts"
import { describe, type Difference } from "../../compare/difference.ts"
import { headerOf, type Request } from "../../model/exchange.ts"
import type { Failure } from "../../model/failure.ts"
import type { FixtureDiff, Minimized } from "../../model/findings.ts"
import { plural } from "../../model/text.ts"
import { isUnverifiable, type Unverifiable } from "../../model/unverifiable.ts"
import { hasReset } from "../../replay/driver.ts"
import { type Planned, Planner } from "../../replay/plan.ts"
import { isWatched, type ReplayServices } from "../../replay/replay.ts"
import { planSegment, segmentsOf } from "../../replay/segments.ts"
import type { Targets } from "../../replay/targets.ts"
import { formatSteps, parseField } from "../../rules/field.ts"
import { Masker } from "../../services/masker.ts"
import type { ReplayJob } from "../../services/runner.ts"
import { ddmin } from "./ddmin.ts"
import { type Part, partsOf, without } from "./parts.ts"
import { type Bench, driversOf, tryOut } from "./trial.ts"

/** Fixed counts, never a time, so that the same inputs shrink to the same result. Watched steps wait for their effects. */
const BUDGETS = { plain: { tries: 60, steps: 1500 }, watched: { tries: 3, steps: 12 } }
const DEEPEST_MEMBER = 4

type Shrinking<A> = Effect.Effect<A, Unverifiable | Failure, ReplayServices | Scope.Scope>

const notShrunk = (why: string): Minimized => ({ shrunk: false, why })

const withAnyIndex = (field: string): string =>
  formatSteps(parseField(field)!.map((step) => ("at" in step && typeof step.at === "number" ? { any: "index" } : step)))

/** The failing step, after those that may lead up to it: every earlier one of a scenario, or else those it takes values from. */
const leadUp = (
  job: ReplayJob,
  planner: Planner,
  fixtureId: string,
  most: number,
): Shrinking<Array<Planned> | undefined> =>
  Effect.gen(function* () {
    const isScenario = job.set.writes > 0
    const holding = yield* segmentsOf(job.set).pipe(
      Stream.filter(({ entries }) => isScenario || entries.some(({ id }) => id === fixtureId)),
      Stream.mapEffect((segment) => planSegment(job.set, planner, segment)),
      Stream.mapConcat(({ steps }) => steps.filter((step) => step !== undefined)),
      Stream.takeUntil(({ fixture, position }) => fixture.id === fixtureId || (isScenario && position >= most)),
      Stream.runCollect,
    )
    const earlier = [...holding]
    if (earlier.at(-1)?.fixture.id !== fixtureId) return undefined
    const needed = new Set([earlier.at(-1)!.position])
    for (const { position, needs } of earlier.toReversed()) {
      if (needed.has(position)) for (const slot of needs?.values() ?? []) needed.add(slot.position)
    }
    return earlier.filter(({ position }) => isScenario || needed.has(position))
  })

const shrink = (
  job: ReplayJob,
  targets: Targets,
  { fixtureId, differences, request: recorded }: FixtureDiff,
): Shrinking<Minimized> =>
  Effect.gen(function* () {
    const { unit, set } = job
    if (!job.sides.includes("legacy")) return notShrunk("Legacy is retired, and shrinking needs both targets.")
    if (recorded.method === "DECIDE") return notShrunk("A decision event is judged whole.")
    const resets = set.writes > 0
    if (
      resets &&
      !(unit.settings.mutations && hasReset(yield* targets.get("legacy")) && hasReset(yield* targets.get("candidate")))
    ) {
      return notShrunk("The set writes, and writes are sent again only where both targets have a reset hook.")
    }
    const budget = BUDGETS[isWatched(unit) ? "watched" : "plain"]
    const masking = yield* (yield* Masker).forReplay(unit, set)
    const comparer = makeComparer(job.ruleSet.rules, job.policy)
    const bench: Bench = {
      driver: yield* driversOf(targets),
      masking,
      comparer,
      resets,
      field: withAnyIndex(differences[0]!.field),
    }
    const all = yield* leadUp(job, new Planner(comparer, masking, set), fixtureId, BUDGETS.plain.steps)
    if (all === undefined) return notShrunk(`More than ${BUDGETS.plain.steps} steps lead up to it.`)
    const last = all.at(-1)!

    const spent = { tries: 0, steps: 0 }
    const hasBudget = (): boolean => spent.tries < budget.tries && spent.steps < budget.steps
    let difference: Difference | undefined
    const diverges = (before: ReadonlyArray<Planned>, dropped: ReadonlyArray<Part>): Shrinking<boolean> => {
      spent.tries++
      spent.steps += before.length + 1
      const request = without(last.request, new Set(dropped.map(({ position }) => position)))
      return Effect.map(
        tryOut(bench, [...before, { ...last, request }]),
        (found) => ((difference = found ?? difference), found !== undefined),
      )
    }

    const before = yield* ddmin(all.slice(0, -1), (kept) => diverges(kept, []), hasBudget)
    const { request: masked, complete } = masking.encode(last.fixture.request)
    const isBodyPlain =
      complete &&
      last.fixture.request.body.kind === "text" &&
      headerOf(last.request.headers, "content-encoding") === undefined
    let dropped: Array<Part> = []
    for (let depth = 0; depth < DEEPEST_MEMBER && last.request.method !== "JOB"; depth++) {
      const isLeft = ({ position }: Part): boolean => !dropped.some((gone) => position.startsWith(`${gone.position}.`))
      const parts = partsOf(masked, depth).filter(
        (part) => isLeft(part) && (isBodyPlain || !part.position.startsWith("body")),
      )
      const droppedBut = (kept: ReadonlyArray<Part>, stay = new Set(kept)): Array<Part> => [
        ...dropped,
        ...parts.filter((part) => !stay.has(part)),
      ]
      dropped = droppedBut(yield* ddmin(parts, (kept) => diverges(before, droppedBut(kept)), hasBudget))
    }
    if (difference === undefined) {
      return notShrunk(
        spent.tries === 0
          ? "The request has nothing to drop."
          : `Nothing could be dropped in ${spent.tries} ${spent.tries === 1 ? "try" : "tries"}.`,
      )
    }
    const shown = without(masked, new Set(dropped.map(({ position }) => position)))
    const request: Request = {
      ...shown,
      body: isBodyPlain ? { kind: "text", text: shown.body.toString() } : last.fixture.request.body,
    }
    const stepsDropped = all.length - 1 - before.length
    return {
      shrunk: true,
      steps: [...before.map(({ fixture }) => fixture.request), request],
      difference: describe(difference),
      dropped: [
        ...(stepsDropped > 0 ? [plural(stepsDropped, "earlier step")] : []),
        ...dropped.map(({ label }) => label),
      ],
      tries: spent.tries,
    }
  })

/** Shrinks a counterexample against both live targets. Whatever goes wrong here, the verdict stands. */
export const minimize = (
  job: ReplayJob,
  targets: Targets,
  diff: FixtureDiff,
): Effect.Effect<Minimized, Failure, ReplayServices> =>
  shrink(job, targets, diff).pipe(
    Effect.scoped,
    Effect.catchIf(isUnverifiable, ({ detail }) => Effect.succeed(notShrunk(`Shrinking stopped. ${detail}`))),
    Effect.withSpan("minimize"),
  )
