import type { Report } from "../../kernel/model/report.ts"
import { plural } from "../../kernel/model/text.ts"
import { code, page, prose, table } from "./markdown.ts"
import { GLYPHS } from "./status-line.ts"
import { MARKDOWN } from "./style.ts"
import {
  alsoLines,
  causeLine,
  counterexampleOf,
  coverageLine,
  DIFF_INDEX,
  minimizedLines,
  noiseLine,
  noiseOf,
  obstacleLines,
  oracleLine,
  proposalLine,
  rateLine,
  type Shown,
  tallyLine,
  VALUE_WIDTH,
} from "./summary.ts"
import { clip, clipField, exclusionText, noteOf, requestLine, sideBySide, someOf } from "./values.ts"

// One screen is 24 lines. The title takes 3, the three closing sections 9, and what is between them at most 12.
const BODY_LINES = 12

const link = (file: string): string => MARKDOWN.link(file, file)

const bullets = (lines: ReadonlyArray<string>): Array<string> => lines.map((line) => `- ${line}`)

/** All the oracles in one line: the first that is not clean stands for them. */
const oracleLines = ({ basis: { oracles }, verdict }: Report): Array<string> => {
  const worst = oracles.find((oracle) => oracle.unavailable ?? oracle.gaps + oracle.unverifiable > 0) ?? oracles[0]
  if (worst === undefined) return []
  const others = oracles.length > 1 ? `; ${oracles.length - 1} more in ${link(DIFF_INDEX)}` : ""
  return [oracleLine(MARKDOWN, worst, verdict.generatedAt) + others]
}

/** `lead`, then as many causes as fit, then the oracles. */
const withCauses = (report: Report, lead: ReadonlyArray<string>): Array<string> => {
  const oracles = oracleLines(report)
  const { groups } = report.findings
  const room = Math.min(3, BODY_LINES - lead.length - oracles.length)
  return [...lead, ...bullets([...groups.slice(0, room).map((group) => causeLine(MARKDOWN, group)), ...oracles])]
}

const diverged = (report: Report, shown: Shown): Array<string> => {
  const { id, difference, fixture } = shown
  const note = noteOf(difference)
  const where = fixture === undefined ? "Found by an oracle" : `Request ${requestLine(MARKDOWN, fixture.request, 100)}`
  const isCritical = fixture !== undefined && fixture === report.findings.critical
  const remarks = [
    ...(isCritical ? ["The field is critical, so no threshold tolerates it."] : []),
    ...(note === undefined ? [] : [`Note: ${prose(clip(note, 160))}`]),
  ]
  const values = [code(clipField(difference.field, 80)), ...sideBySide(MARKDOWN, difference, VALUE_WIDTH)]
  return withCauses(report, [
    "## Counterexample",
    [`${where}, ${code(clip(id, 60))}.`, ...remarks].join(" "),
    "",
    ...table(fixture === undefined ? ["Field", "Source", "Feed"] : ["Field", "Legacy", "Candidate"], [values]),
    "",
    ...bullets([...alsoLines(MARKDOWN, shown), ...minimizedLines(MARKDOWN, report)]),
  ])
}

const unverifiable = (report: Report, { reason, ...obstacle }: NonNullable<Report["obstacle"]>): Array<string> => {
  const noise = noiseOf(report)
  const lines = [
    `## Reason: ${reason}`,
    ...bullets(obstacleLines(MARKDOWN, { reason, ...obstacle })),
    ...noise
      .slice(0, 3)
      .flatMap((field) => [
        `- ${noiseLine(MARKDOWN, field)}`,
        `  - ${proposalLine(MARKDOWN, report.verdict.adapter, field)}`,
      ]),
    ...(noise.length > 3 ? [`- ${plural(noise.length - 3, "more field")} in ${link(DIFF_INDEX)}`] : []),
  ]
  return noise.length > 0 ? [...lines, ...bullets(oracleLines(report))] : withCauses(report, lines)
}

const bodyOf = (report: Report): Array<string> => {
  const shown = counterexampleOf(report)
  if (shown !== undefined) return diverged(report, shown)
  if (report.obstacle !== undefined) return unverifiable(report, report.obstacle)
  const none = report.findings.groups.length > 0 ? "None past the threshold. These are tolerated:" : "None."
  return withCauses(report, ["## Counterexample", none])
}

const normalizationLine = (report: Report): string => {
  const excluded = (counterexampleOf(report)?.fixture?.excluded ?? []).map((one) => exclusionText(MARKDOWN, one, 50))
  const rules = report.basis.ruleSet.rules.length
  const here = excluded.length > 0 ? ` In this fixture, ${someOf(excluded, 2)}.` : ""
  const coverage = report.verdict.sampleSize === 0 ? "Nothing was checked" : coverageLine(report)
  return `${coverage}, under ${plural(rules, "rule")}: ${link("normalization-ledger.md")}.${here}`
}

/** counterexample.md. `diffFiles` is how many segments have a file under diffs/. */
export const counterexamplePage = (report: Report, diffFiles: number): string => {
  const { verdict, findings } = report
  const causes = findings.groups.length > 0 ? `${plural(findings.groups.length, "cause")}, listed in ` : "See "
  return page([
    [
      `# ${GLYPHS[verdict.verdict]} ${verdict.verdict}: ${prose(`${verdict.adapter}/${verdict.unit}`)}`,
      `${rateLine(report)} ${tallyLine(report)}`,
    ],
    bodyOf(report).filter((line, at, lines) => line !== "" || at < lines.length - 1),
    ["## Normalization ledger", normalizationLine(report)],
    ["## Replay recipe", code(verdict.replayRecipe)],
    [`## Full diffs (${plural(diffFiles, "file")}, not shown)`, `${causes}${link(DIFF_INDEX)}.`],
  ])
}
