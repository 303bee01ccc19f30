import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import type { AdapterView, UnitView } from "../evidence/metrics/adapter-view.ts"
import { programView } from "../evidence/metrics/program.ts"
import { adapterLines } from "../evidence/metrics/text.ts"
import type { Failure } from "../kernel/model/failure.ts"
import type { FixtureStore } from "../kernel/services/fixture-store.ts"
import { Workspace } from "../kernel/services/workspace.ts"
import type { Settings } from "../kernel/settings/settings.ts"
import { findAdapter, unitsOf } from "../kernel/settings/unit.ts"
import { adapterWord, command } from "./frame/command.ts"
import { liveLayer } from "./services.ts"

const sectionOf = (
  view: AdapterView,
): Effect.Effect<{ json: object; lines: Array<string> }, Failure, Workspace | FixtureStore> =>
  Effect.gen(function* () {
    const settings = (yield* Workspace).settings.adapters[view.adapter]
    if (settings?.openapi === undefined) return { json: { ...view, openapi: null }, lines: adapterLines(view, []) }
    const { documentCoverage, coverageLines } = yield* Effect.promise(() => import("./report/openapi.ts"))
    const openapi = yield* documentCoverage(settings.openapi, unitsOf(view.adapter, settings))
    return { json: { ...view, openapi }, lines: adapterLines(view, coverageLines(openapi)) }
  })

const stepFor = ({ adapter, checked }: AdapterView, view: UnitView, settings: Settings): string => {
  const { unit, state, verdict, verdictId, changed } = view
  if (checked && !Object.hasOwn(settings.adapters[adapter]!.units, unit))
    return `add ${unit} to the units of ${adapter} in harness.config.ts`
  if (state === "stale" || view.fixtureAgeSeconds === null) return `harness record ${adapter} ${unit} --from FILE`
  if (state === "diverged-open") return `harness triage list ${adapter}`
  if (verdict !== null && verdict !== "PARITY" && changed.length === 0) return `harness explain ${verdictId}`
  return `${state === "diverged" && changed.length === 0 ? "mend the candidate, then " : ""}harness verify ${adapter} ${unit}`
}

const nextStep = (adapters: ReadonlyArray<AdapterView>, settings: Settings): string => {
  for (const adapter of adapters) {
    const open = adapter.units.find(({ capability, state }) => capability && state !== "covered")
    if (open !== undefined) return stepFor(adapter, open, settings)
  }
  return adapters.length === 0 ? "add an adapter to harness.config.ts" : "harness promote <adapter> <unit>"
}

export default command(
  "report",
  {
    summary: "Shows each adapter's coverage, its last 7 days, and how far reconciliation is from 99.999%.",
    example: "harness report shop",
  },
  { adapter: adapterWord.pipe(Args.withDefault(undefined)) },
  ({ adapter }) =>
    Effect.gen(function* () {
      const { settings } = yield* Workspace
      const program = yield* programView(adapter)
      if (adapter !== undefined && program.adapters.length === 0) yield* findAdapter(settings, adapter)
      const sections = yield* Effect.forEach(program.adapters, sectionOf)
      return {
        json: { ...program, adapters: sections.map(({ json }) => json) },
        text: [...sections.map(({ lines }) => lines.join("\n")), `Next: ${nextStep(program.adapters, settings)}`].join(
          "\n\n",
        ),
      }
    }).pipe(Effect.provide(liveLayer())),
)
