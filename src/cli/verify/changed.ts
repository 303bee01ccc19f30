import * as Effect from "effect/Effect"
import { changesSince } from "../../adapters/git/changes.ts"
import { touched } from "../../adapters/git/touched.ts"
import type { Failure } from "../../kernel/model/failure.ts"
import { plural } from "../../kernel/model/text.ts"
import { exitCodeOf } from "../../kernel/model/verdict.ts"
import type { Services } from "../../kernel/services/all.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { findAdapter, findUnit, type Unit, unitsOf } from "../../kernel/settings/unit.ts"
import type { Outcome } from "../frame/command.ts"
import type { Given } from "./options.ts"
import { type Told, verifyUnits } from "./units.ts"

/** Exit codes: a failed self-check, DIVERGED, UNVERIFIABLE, PARITY. */
const WORST_FIRST = [4, 1, 2, 0]

const nameOf = ({ adapter, name }: Unit): string => `${adapter}/${name}`

/** The units that the arguments leave, an adapter at a time. */
const unitsInQuestion = ({ adapter, unit }: Given): Effect.Effect<Array<Array<Unit>>, Failure, Workspace> =>
  Effect.gen(function* () {
    const { settings } = yield* Workspace
    if (adapter === undefined) return Object.entries(settings.adapters).map((entry) => unitsOf(...entry))
    if (unit === undefined) return [unitsOf(adapter, yield* findAdapter(settings, adapter))]
    return [[yield* findUnit(settings, adapter, unit)]]
  })

const outcomeOf = (ref: string, mergeBase: string, told: ReadonlyArray<Told>, unchanged: Array<string>): Outcome => {
  const rank = ({ verdict }: Told): number => WORST_FIRST.indexOf(exitCodeOf(verdict))
  const [worst] = told.toSorted((a, b) => rank(a) - rank(b)).map(({ verdict }) => verdict)
  const head = { verdict: worst?.verdict ?? null, unverifiableReason: worst?.unverifiableReason ?? null }
  // The verdicts go in as text, so that no number of a counterexample passes through a double.
  const json = JSON.stringify({ ...head, ref, mergeBase, unchanged, verdicts: [] }, null, 2).replace(
    /\[\]\n\}$/,
    () => `[${told.map((each) => each.json.trimEnd().replaceAll("\n", "\n  ")).join(", ")}]\n}`,
  )
  const since = `since ${ref} (${mergeBase.slice(0, 12)})`
  if (worst === undefined) return { json, text: `No unit's sources changed ${since}.\nNext: harness report` }
  const closing = [
    `${plural(told.length, "unit")} changed ${since}, and ${unchanged.length} did not. The worst result is ${worst.verdict}.`,
    `Next: ${worst.verdict === "PARITY" ? "harness report" : `harness explain ${worst.verdictId}`}`,
  ]
  return { json, text: [...told.map(({ text }) => text), closing.join("\n")].join("\n\n"), exitCode: exitCodeOf(worst) }
}

/** Verifies each unit whose candidate's sources differ from the merge base with `ref`. */
export const verifyChanged = (ref: string, given: Given): Effect.Effect<Outcome, Failure, Services> =>
  Effect.gen(function* () {
    const { root } = yield* Workspace
    const adapters = (yield* unitsInQuestion(given)).filter((units) => units.length > 0)
    const changes = yield* changesSince(root, ref)
    const due: Array<Unit> = []
    const unchanged: Array<Unit> = []
    for (const units of adapters) {
      const { adapter, adapterSettings } = units[0]!
      const found = yield* touched(root, adapterSettings.candidate.sources, changes)
      if (found === "unknown")
        yield* Effect.log(`Git does not see the sources of ${adapter}, so they count as changed.`)
      const into = found === "unchanged" ? unchanged : due
      into.push(...units)
    }
    if (due.length > 0) yield* Effect.log(`Verifying ${due.map(nameOf).join(", ")}.`)
    return outcomeOf(ref, changes.mergeBase, yield* verifyUnits(due, given, unchanged), unchanged.map(nameOf))
  })
