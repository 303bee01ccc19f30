import type { NoisyField } from "../../kernel/model/findings.ts"
import type { OracleReport } from "../../kernel/model/oracle.ts"
import type { Report } from "../../kernel/model/report.ts"
import { count, plural, visible } from "../../kernel/model/text.ts"
import { ruleCommand } from "../../kernel/rules/command.ts"
import { curlLine } from "./curl.ts"
import { DIFF_WIDTH, type Outcome, outcomeText } from "./diffs.ts"
import { code, page, prose, table } from "./markdown.ts"
import { declaredPercent } from "./numbers.ts"
import { NESTED_MARKDOWN as STYLE } from "./style.ts"
import { counterexampleOf, noiseLine, oracleLine, rateLine, tallyLine, VALUE_WIDTH } from "./summary.ts"
import { arrow, clip, clipField, differenceLine, sideBySide } from "./values.ts"

/** One file under diffs/, and how many fixtures of each outcome it lists. */
export interface DiffFile {
  readonly name: string
  readonly outcomes: ReadonlyMap<Outcome, number>
}

type Paragraphs = Array<Array<string>>

/** Indented, a block needs no fence that its text could close. */
const commands = (lines: ReadonlyArray<string>): Array<string> => lines.map((line) => `    ${visible(line)}`)

const causes = ({ findings: { groups }, verdict }: Report): Paragraphs => {
  if (groups.length === 0) return []
  const rows = groups.map(({ count: fixtures, field, change, example, signature }) => [
    count(fixtures),
    code(clipField(field, DIFF_WIDTH)),
    prose(change),
    arrow(STYLE, example.difference, VALUE_WIDTH),
    code(example.fixtureId),
    code(signature),
  ])
  return [
    [verdict.verdict === "PARITY" ? "## Tolerated divergences" : "## Causes"],
    table(["Fixtures", "Field", "Change", "Legacy → candidate", "Smallest fixture", "Signature"], rows),
  ]
}

const reproduction = (report: Report): Paragraphs => {
  const { minimized } = report
  const heading = "## Smallest failing request"
  const how = "Set `TARGET` to either side's origin. Tokens stay masked."
  if (minimized?.shrunk) {
    return [
      [
        heading,
        `- Still diverges: ${differenceLine(STYLE, minimized.difference, DIFF_WIDTH)}`,
        `- Dropped in ${count(minimized.tries)} tries: ${minimized.dropped.map(prose).join(", ") || "nothing"}`,
      ],
      [how],
      commands(minimized.steps.map(curlLine)),
    ]
  }
  const fixture = counterexampleOf(report)?.fixture ?? report.findings.smallest
  if (fixture === undefined) return []
  return [
    [heading, ...(minimized === undefined ? [] : [`Not shrunk: ${prose(minimized.why)}`])],
    [how],
    commands([curlLine(fixture.request)]),
  ]
}

const noise = (heading: string, adapter: string, fields: ReadonlyArray<NoisyField>): Paragraphs => {
  if (fields.length === 0) return []
  const proposed = fields.flatMap(({ proposal }) => (proposal === undefined ? [] : [ruleCommand(adapter, proposal)]))
  return [
    [heading, ...fields.map((field) => `- ${noiseLine(STYLE, field)}`)],
    ...(proposed.length > 0 ? [["If these do not count:"], commands(proposed)] : []),
  ]
}

const oracleSection = (oracle: OracleReport, time: string): Paragraphs => {
  const { source, window, posted, noPostingExpected, threshold, whyUnverifiable, examples } = oracle
  const rows = examples.map(({ eventId, field, expected, actual }) => [
    code(clip(eventId, DIFF_WIDTH)),
    code(field),
    ...sideBySide(STYLE, { legacy: expected, candidate: actual }, VALUE_WIDTH),
  ])
  return [
    [
      `## Oracle ${prose(oracle.name)}`,
      `- ${oracleLine(STYLE, oracle, time)}; threshold ${declaredPercent(threshold)}`,
      `- Source: ${prose(source)}${window.from === "" ? "" : `, for events from ${prose(window.from)} to ${prose(window.to)}`}`,
      `- ${count(posted)} posted; ${count(noPostingExpected)} expected no posting and are outside the sample`,
      ...(whyUnverifiable === undefined ? [] : [`- First unverifiable event: ${prose(whyUnverifiable)}`]),
    ],
    rows.length === 0 ? [] : table(["Event", "Field", "Source", "Feed"], rows),
  ]
}

const fileLine = ({ name, outcomes }: DiffFile, { verdict }: Report): string => {
  const tallies = [...outcomes].map(
    ([outcome, n]) => `${plural(n, "fixture")} ${outcomeText(outcome, verdict.verdict)}`,
  )
  return `- ${STYLE.link(name, name)}: ${tallies.join(", ")}`
}

/** diffs/index.md: every cause, and all that counterexample.md has no room for. */
export const diffIndexPage = (report: Report, files: ReadonlyArray<DiffFile>): string => {
  const { verdict, findings, basis } = report
  return page([
    ["# Full diffs", `${rateLine(report)} ${tallyLine(report)}`],
    ...causes(report),
    ...reproduction(report),
    ...noise("## Legacy disagrees with its own recording", verdict.adapter, findings.selfCheck.noise),
    ...noise("## Another order or spelling, with no rule", verdict.adapter, findings.missingRules),
    ...basis.oracles.flatMap((oracle) => oracleSection(oracle, verdict.generatedAt)),
    ["## Files", ...(files.length === 0 ? ["None."] : files.map((file) => fileLine(file, report)))],
  ])
}
