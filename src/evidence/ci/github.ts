import type { Report } from "../../kernel/model/report.ts"
import type { Verdict, VerdictKind } from "../../kernel/model/verdict.ts"
import { page, prose } from "../render/markdown.ts"
import { statusLine } from "../render/status-line.ts"
import { outline } from "./outline.ts"

const LEVELS: Readonly<Record<VerdictKind, string>> = { PARITY: "notice", DIVERGED: "error", UNVERIFIABLE: "warning" }

/** A workflow command. The status line has no line break, and the runner would decode a `%0A` into one. */
export const annotation = (verdict: Verdict): string =>
  `::${LEVELS[verdict.verdict]} title=parity::${statusLine(verdict).replaceAll("%", "%25")}`

/** A unit's part of the job summary. An indented block has no fence that recorded text could close. */
export const jobSummary = (report: Report): string =>
  `${page([[`### ${prose(statusLine(report.verdict))}`], outline(report).map((line) => `    ${line}`)])}\n`
