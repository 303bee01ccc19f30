import path from "node:path"
import type { Report } from "../../kernel/model/report.ts"
import { plural } from "../../kernel/model/text.ts"
import { statusLine } from "./status-line.ts"
import { PLAIN } from "./style.ts"
import {
  alsoLines,
  causeLine,
  counterexampleOf,
  coverageLine,
  minimizedLines,
  noiseLine,
  noiseOf,
  obstacleLines,
  oracleLine,
  proposalLine,
  rateLine,
  tallyLine,
  VALUE_WIDTH,
} from "./summary.ts"
import { differenceLine, requestLine } from "./values.ts"

const LISTED = 5

const indented = (lines: ReadonlyArray<string>): Array<string> => lines.map((line) => `  ${line}`)

const listed = <A>(items: ReadonlyArray<A>, lines: (item: A) => Array<string>): Array<string> => [
  ...items.slice(0, LISTED).flatMap(lines),
  ...(items.length > LISTED ? [`and ${items.length - LISTED} more`] : []),
]

const counterexampleLines = (report: Report): Array<string> => {
  const shown = counterexampleOf(report)
  if (shown === undefined) return []
  const { id, fixture, difference } = shown
  return [
    fixture === undefined
      ? `An oracle's gap at event ${PLAIN.code(id)}`
      : `${requestLine(PLAIN, fixture.request, 100)} (${PLAIN.code(id)})`,
    differenceLine(PLAIN, difference, VALUE_WIDTH),
    ...alsoLines(PLAIN, shown),
    ...(report.minimized?.shrunk ? minimizedLines(PLAIN, report) : []),
  ]
}

const reasonLines = (report: Report): Array<string> => [
  ...(report.obstacle === undefined ? [] : obstacleLines(PLAIN, report.obstacle)),
  ...listed(noiseOf(report), (field) => [
    noiseLine(PLAIN, field),
    `  ${proposalLine(PLAIN, report.verdict.adapter, field)}`,
  ]),
]

const causeLines = ({ findings: { groups }, verdict }: Report): Array<string> => {
  // A lone cause is the counterexample again.
  const isShown = verdict.counterexample !== undefined && groups.length === 1
  if (groups.length === 0 || isShown || verdict.unverifiableReason === "SELF_CHECK_FAILED") return []
  return [`${plural(groups.length, "cause")}:`, ...indented(listed(groups, (group) => [causeLine(PLAIN, group)]))]
}

const nextLine = ({ verdict, basis }: Report): string => {
  const explain = `harness explain ${verdict.verdictId}`
  const promotes = verdict.verdict === "PARITY" && verdict.parityRate >= basis.policy.declaredThreshold
  return promotes
    ? `Next: harness promote ${verdict.adapter} ${verdict.unit}   (evidence: ${explain})`
    : `Next: ${explain}`
}

const fromHere = (location: string): string =>
  location.startsWith(process.cwd() + path.sep) ? path.relative(process.cwd(), location) : location

/** What `verify` prints for people: the status line, the counterexample or the reason, and the next command. */
export const terminalSummary = (report: Report): string => {
  const { verdict, basis } = report
  const figures = [
    rateLine(report),
    `${tallyLine(report)}${verdict.sampleSize > 0 ? ` ${coverageLine(report)}.` : ""}`,
    ...basis.oracles.map((oracle) => oracleLine(PLAIN, oracle, verdict.generatedAt)),
  ]
  return [
    statusLine({ ...verdict, evidenceBundle: fromHere(verdict.evidenceBundle) }),
    ...indented([...counterexampleLines(report), ...reasonLines(report), ...causeLines(report), ...figures]),
    nextLine(report),
  ].join("\n")
}
