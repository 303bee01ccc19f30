import { count, plural } from "../../kernel/model/text.ts"
import { table } from "../render/markdown.ts"
import { declaredPercent, percent } from "../render/numbers.ts"
import type { AdapterView, UnitView } from "./adapter-view.ts"
import { WINDOW_DAYS } from "./program.ts"
import type { OracleView, Reconciliation } from "./reconciliation.ts"
import { type State, STATES } from "./standing.ts"

const STATE_WORDS: Readonly<Record<State, string>> = {
  covered: "covered",
  "diverged-open": "DIVERGED with an open question",
  diverged: "DIVERGED",
  unverifiable: "UNVERIFIABLE",
  stale: "stale",
  outdated: "outdated",
  "threshold-lowered": "below the declared threshold",
  unverified: "never verified",
}

const share = (part: number, whole: number): string =>
  whole === 0 ? "none" : `${percent(part / whole)} (${count(part)} of ${count(whole)})`

const age = (seconds: number | null): string =>
  seconds === null ? "-" : seconds < 86_400 ? "under a day" : plural(Math.floor(seconds / 86_400), "day")

const stateText = ({ state, verdict, unverifiableReason, changed }: UnitView): string => {
  const notes = [
    ...(state === "unverifiable" && unverifiableReason !== null ? [unverifiableReason] : []),
    ...(state === "diverged" && verdict === "PARITY" ? ["earlier, on the same inputs"] : []),
    ...(changed.length > 0 ? [`changed since: ${changed.join(", ")}`] : []),
  ]
  return STATE_WORDS[state] + (notes.length > 0 ? ` (${notes.join("; ")})` : "")
}

const unitRow = (unit: UnitView): Array<string> => [
  unit.capability ? unit.unit : `${unit.unit} (not a capability)`,
  stateText(unit),
  unit.verdictId ?? "-",
  age(unit.fixtureAgeSeconds),
]

const headline = ({ adapter, complete, coverage: { capabilities, states, rate } }: AdapterView): string => {
  const rest = STATES.filter((state) => state !== "covered" && states[state] > 0)
  const covered = `${count(states.covered)} of ${count(capabilities)} ${capabilities === 1 ? "capability" : "capabilities"} covered`
  return [
    `${complete ? "✓" : "⚠"} ${adapter} — ${covered}${rate === null ? "" : ` (${percent(rate)})`}`,
    ...rest.map((state) => `${count(states[state])} ${STATE_WORDS[state]}`),
  ].join(", ")
}

const healthLines = (view: AdapterView): Array<string> => {
  const { runs, verdicts, selfCheck, labBoots, rules, verifyDurationMs: ms } = view
  const reasons = Object.entries(view.unverifiableByReason).map(
    ([reason, each]) => `, ${reason} ${percent(each.runs / runs)}`,
  )
  const figures = [
    ["Diverged", share(verdicts.DIVERGED, runs)],
    ["Unverifiable", share(verdicts.UNVERIFIABLE, runs) + reasons.join("")],
    ["Self-checks passed", share(selfCheck.passed, selfCheck.passed + selfCheck.failed)],
    ["Lab boots ready", share(labBoots.ready, labBoots.ready + labBoots.failed)],
    [
      "Rules",
      `${count(rules.addedInWindow)} added, ${count(rules.retiredInWindow)} retired (ever: ${count(rules.added)} and ${count(rules.retired)})`,
    ],
    ["Verify time", ms === null ? "none" : `p50 ${count(ms.p50)} ms, p99 ${count(ms.p99)} ms`],
  ] as const
  return [
    `Last ${WINDOW_DAYS} days (MEASURED, ${plural(runs, "run")}):`,
    ...figures.map(([name, value]) => `  ${name.padEnd(19)} ${value}`),
  ]
}

const oracleLine = ({ name, samples, gaps, unverifiable, lowerBound, window, source, current }: OracleView): string => {
  if (samples === 0) return `  ${name}: no sample`
  const basis = `MEASURED, ${plural(samples, "event")}, ${window.from} to ${window.to}, against ${source}`
  const tally = `${plural(gaps, "gap")}, ${count(unverifiable)} unverifiable`
  return `  ${name}: at least ${percent(lowerBound)} (${basis}), ${tally}${current ? "" : ", OUTDATED"}`
}

const reconciliationLines = (rollup: Reconciliation): Array<string> => {
  const { lowerBound, confidence, weakest, cleanSamplesNeeded, met } = rollup
  const target = declaredPercent(rollup.target)
  const outlook = met
    ? `${target} is met`
    : `${target} needs ${cleanSamplesNeeded > 0 ? plural(cleanSamplesNeeded, "more clean sample") : "a run on the current inputs"}`
  return [
    `Reconciliation: at least ${percent(lowerBound)} with ${declaredPercent(confidence)} confidence, by ${weakest}. ${outlook}.`,
    ...rollup.oracles.map(oracleLine),
  ]
}

/** One adapter's part of `harness report`, which ends with the lines `more`. */
export const adapterLines = (view: AdapterView, more: ReadonlyArray<string>): Array<string> => [
  headline(view),
  ...[
    ...(view.checked ? [] : ["No unit of it is configured here, so nothing was compared with today's inputs."]),
    ...(view.units.length > 0
      ? table(["Unit", "State", "Newest verdict", "Fixture age"], view.units.map(unitRow))
      : []),
    ...healthLines(view),
    ...(view.reconciliation === null ? [] : reconciliationLines(view.reconciliation)),
    ...more,
  ].map((line) => `  ${line}`),
]
