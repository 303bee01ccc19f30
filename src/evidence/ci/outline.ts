import type { Report } from "../../kernel/model/report.ts"
import { terminalSummary } from "../render/terminal.ts"

/** What a CI system shows under a unit's line, with every invisible character escaped. The money figure is `report`'s. */
export const outline = (report: Report): Array<string> =>
  terminalSummary({ ...report, basis: { ...report.basis, oracles: [] } })
    .split("\n")
    .slice(1)
    .map((line) => line.replace(/^ {2}/, ""))
