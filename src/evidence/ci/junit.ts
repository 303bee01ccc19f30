import XmlBuilder from "fast-xml-builder"
import type { Report } from "../../kernel/model/report.ts"
import { statusLine } from "../render/status-line.ts"
import { outline } from "./outline.ts"

/** A unit that was asked for. One that has no report, and was not skipped, is an error. */
export interface Case {
  readonly adapter: string
  readonly unit: string
  readonly report?: Report
  readonly seconds?: number
  readonly skipped?: boolean
}

/** XML has no way to write these two, and `visible` has dealt with the others. */
const writable = (text: string): string => text.replaceAll("\ufffe", "\\ufffe").replaceAll("\uffff", "\\uffff")

const resultOf = ({ report, skipped }: Case): object => {
  if (skipped) return { skipped: { $message: "Its sources have not changed." } }
  if (report === undefined) return { error: { $type: "NO_VERDICT", $message: "The run ended with no verdict." } }
  const { verdict, unverifiableReason } = report.verdict
  const [line, details] = [writable(statusLine(report.verdict)), writable(outline(report).join("\n"))]
  if (verdict === "PARITY") return { "system-out": `${line}\n${details}` }
  // Never `skipped`, which CI systems show as a pass.
  const element = verdict === "DIVERGED" ? "failure" : "error"
  return { [element]: { $type: unverifiableReason ?? verdict, $message: line, "#text": details } }
}

export const junitXml = (cases: ReadonlyArray<Case>): string => {
  const testcase = cases.map((each) => ({
    $classname: each.adapter,
    $name: each.unit,
    $time: (each.seconds ?? 0).toFixed(3),
    ...resultOf(each),
  }))
  const having = (element: string): number => testcase.filter((each) => element in each).length
  const totals = {
    $name: "parity-harness",
    $tests: cases.length,
    $failures: having("failure"),
    $errors: having("error"),
    $time: cases.reduce((sum, { seconds = 0 }) => sum + seconds, 0).toFixed(3),
  }
  const style = { ignoreAttributes: false, attributeNamePrefix: "$", suppressBooleanAttributes: false, format: true }
  return new XmlBuilder(style).build({
    "?xml": { $version: "1.0", $encoding: "UTF-8" },
    testsuites: { ...totals, testsuite: { ...totals, $skipped: having("skipped"), testcase } },
  })
}
