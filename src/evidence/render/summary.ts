import { hidesValues } from "../../kernel/judge/propose.ts"
import type { DivergenceGroup, FieldDiff, FixtureDiff, NoisyField } from "../../kernel/model/findings.ts"
import { type OracleReport, sampleOf } from "../../kernel/model/oracle.ts"
import { type Obstacle, remedyOf } from "../../kernel/model/reason.ts"
import type { Report } from "../../kernel/model/report.ts"
import { count, plural, shellWord } from "../../kernel/model/text.ts"
import { ABSENT, type Verdict } from "../../kernel/model/verdict.ts"
import { ruleCommand } from "../../kernel/rules/command.ts"
import { curlLine } from "./curl.ts"
import { declaredPercent, measured, percent } from "./numbers.ts"
import type { Style } from "./style.ts"
import { arrow, clip, clipField, differenceLine, someOf } from "./values.ts"

// The sentences that counterexample.md, diffs/index.md and the terminal share. Each is one line.

export const DIFF_INDEX = "diffs/index.md"

/** How many characters of a value a one-screen summary shows. */
export const VALUE_WIDTH = 44

/** A command cannot be cut, so a longer one is left to diffs/index.md. */
const COMMAND_WIDTH = 320

const selfCheckOf = ({ selfCheckPassed, selfCheckCitedFrom, unverifiableReason }: Verdict): string => {
  if (unverifiableReason === "SELF_CHECK_FAILED") return "Self-check FAILED: trust no figure of this run."
  if (!selfCheckPassed) return "No self-check was completed."
  if (selfCheckCitedFrom === undefined) return "Self-check passed."
  return `Legacy is retired: the signed self-check of ${selfCheckCitedFrom.slice(0, 10)} is cited.`
}

export const rateLine = ({ verdict, basis: { policy } }: Report): string => {
  if (verdict.sampleSize === 0) return `No fixture was compared (${verdict.generatedAt.slice(0, 10)}).`
  const basis = measured(verdict.sampleSize, "fixture", verdict.generatedAt)
  const declared =
    policy.threshold === policy.declaredThreshold
      ? ""
      : ` set by --threshold (the adapter declares ${declaredPercent(policy.declaredThreshold)})`
  return `Parity ${percent(verdict.parityRate)} ${basis}, threshold ${declaredPercent(policy.threshold)}${declared}.`
}

export const tallyLine = ({ verdict, findings }: Report): string => {
  const tallies = [
    `${count(findings.diverged)} ${verdict.verdict === "PARITY" && findings.diverged > 0 ? "diverged and tolerated" : "diverged"}`,
    ...(findings.declared > 0 ? [`${count(findings.declared)} flipped inside the declared scope`] : []),
    ...(findings.unjudged > 0 ? [`${count(findings.unjudged)} not judged`] : []),
  ]
  return `${verdict.sampleSize === 0 ? "" : `${tallies.join(", ")}. `}${selfCheckOf(verdict)}`
}

export const coverageLine = ({ findings: { coverage } }: Report): string =>
  `${count(coverage.fields - coverage.blind.length)} of ${plural(coverage.fields, "field")} checked`

export interface Shown {
  readonly id: string
  readonly difference: FieldDiff
  /** None where an oracle found it. */
  readonly fixture?: FixtureDiff
}

/** The verdict's counterexample, with what the findings know of it. */
export const counterexampleOf = ({ verdict: { counterexample }, findings }: Report): Shown | undefined => {
  if (counterexample === undefined) return undefined
  const { fixtureId: id, field, legacy, candidate } = counterexample
  const fixture = [findings.critical, findings.smallest].find((known) => known?.fixtureId === id)
  const difference = fixture?.differences.find((known) => known.field === field) ?? {
    field,
    nature: "changed",
    legacy: legacy === ABSENT ? undefined : legacy,
    candidate: candidate === ABSENT ? undefined : candidate,
  }
  return { id, difference, fixture }
}

/** What else differs in the counterexample. Behind a status it is the body that says why. */
export const alsoLines = (style: Style, { difference, fixture }: Shown): Array<string> => {
  const others = fixture?.differences.filter((other) => other !== difference) ?? []
  const first = others.find(({ field }) => field.startsWith("response.body")) ?? others[0]
  if (first === undefined) return []
  const more = others.length - 1 + fixture!.unlisted
  return [`Also ${differenceLine(style, first, VALUE_WIDTH)}${more > 0 ? `, and ${count(more)} more` : ""}`]
}

const command = (style: Style, text: string): string =>
  text.length <= COMMAND_WIDTH ? style.code(text) : `too long for one screen, see ${style.link(DIFF_INDEX, DIFF_INDEX)}`

/** What shrinking the counterexample gave. */
export const minimizedLines = (style: Style, report: Report): Array<string> => {
  const { minimized } = report
  if (minimized === undefined) return []
  if (!minimized.shrunk) {
    const request = counterexampleOf(report)?.fixture?.request
    const asRecorded = request === undefined ? "" : ` As recorded: ${command(style, curlLine(request))}`
    return [`Not shrunk: ${style.prose(clip(minimized.why, 200))}${asRecorded}`]
  }
  const { steps, dropped } = minimized
  const without = someOf(
    dropped.map((item) => style.prose(clip(item, 40))),
    2,
  )
  const earlier =
    steps.length > 1 ? `, after ${plural(steps.length - 1, "step")} in ${style.link(DIFF_INDEX, DIFF_INDEX)}` : ""
  return [
    `Shrunk${dropped.length > 0 ? ` by dropping ${without}` : ""}${earlier}: ${command(style, curlLine(steps.at(-1)!))}`,
  ]
}

export const causeLine = (style: Style, { count: fixtures, field, change, example }: DivergenceGroup): string =>
  `${plural(fixtures, "fixture")}: ${style.code(clipField(field, 80))} ${style.prose(clip(change, 60))}` +
  (field === "response.status" ? "" : `, as in ${arrow(style, example.difference, VALUE_WIDTH / 2)}`)

export const oracleLine = (style: Style, oracle: OracleReport, time: string): string => {
  const name = `Oracle ${style.code(oracle.name)}`
  if (oracle.unavailable !== undefined) return `${name} is unavailable: ${style.prose(clip(oracle.unavailable, 200))}`
  const samples = sampleOf(oracle)
  const clean = samples === 0 ? "no event to check" : `${percent(oracle.posted / samples)} clean`
  return `${name}: ${clean} ${measured(samples, "event", time)}, ${plural(oracle.gaps, "gap")}, ${count(oracle.unverifiable)} unverifiable`
}

export const obstacleLines = (style: Style, obstacle: Obstacle): [detail: string, remedy: string] => [
  `Cause: ${style.prose(clip(obstacle.detail, 400))}`,
  `Remedy: ${style.prose(clip(remedyOf(obstacle), 400))}`,
]

/** The fields that the verdict's reason is about. */
export const noiseOf = ({ verdict, findings }: Report): ReadonlyArray<NoisyField> => {
  if (verdict.unverifiableReason === "SELF_CHECK_FAILED") return findings.selfCheck.noise
  return verdict.unverifiableReason === "NORMALIZATION_RULE_MISSING" ? findings.missingRules : []
}

export const noiseLine = (style: Style, { field, fixtures, example }: NoisyField): string =>
  `${plural(fixtures, "fixture")}: ${differenceLine(style, { ...example, field }, VALUE_WIDTH)}`

export const proposalLine = (style: Style, adapter: string, { proposal }: NoisyField): string => {
  if (proposal === undefined) return "No rule should cover this."
  // One pass cannot tell noise from a value that has changed for good.
  return hidesValues(proposal)
    ? `Noise, or a change in legacy? This replays it to tell: ${command(style, `harness selfcheck ${shellWord(adapter)}`)}`
    : command(style, ruleCommand(adapter, proposal))
}
