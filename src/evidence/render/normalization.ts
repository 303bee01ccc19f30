import { BUILT_IN_NORMALIZATIONS, UNCOMPARED_HEADERS } from "../../kernel/compare/built-in.ts"
import type { Policy } from "../../kernel/model/basis.ts"
import type { Report } from "../../kernel/model/report.ts"
import type { Rule } from "../../kernel/model/rule.ts"
import { byCodeUnit, count, plural } from "../../kernel/model/text.ts"
import { code, page, prose, table } from "./markdown.ts"
import { declaredPercent, measured } from "./numbers.ts"
import { coverageLine } from "./summary.ts"

/** A field that was masked on suspicion alone. */
export interface Suspicion {
  readonly field: string
  readonly kind: string
  readonly values: number
}

type Paragraphs = Array<Array<string>>

const codes = (texts: Iterable<string>): string => [...texts].map(code).join(", ")

const anchor = (ruleId: string): string => `[${prose(ruleId)}](#${encodeURIComponent(ruleId)})`

const ruleSection = (rule: Rule, hits: number): Array<string> => {
  const options = (["key", "within", "match", "when"] as const).flatMap((name) =>
    rule[name] === undefined ? [] : [`, ${name} ${code(rule[name])}`],
  )
  const checked = rule.checkedAgainst.length > 0 ? `; self-replayed against ${codes(rule.checkedAgainst)}` : ""
  return [
    `### ${prose(rule.id)}`,
    `- Field: ${code(rule.field)}, kind ${code(rule.kind)}${options.join("")}`,
    `- Reason: ${prose(rule.reason)}`,
    `- Added by ${prose(rule.author)} on ${prose(rule.date.slice(0, 10))}${checked}`,
    ...(rule.supersedes === undefined ? [] : [`- Supersedes ${code(rule.supersedes)}`]),
    `- Hits: ${hits === 0 ? "0, never fired" : `${plural(hits, "difference")} removed`}`,
  ]
}

const rulesSection = ({ basis: { ruleSet }, findings: { ruleHits } }: Report): Paragraphs => {
  const idle = ruleSet.rules.filter(({ id }) => !ruleHits[id]).map(({ id }) => anchor(id))
  const version = `Rule-set version ${ruleSet.version}, ${code(ruleSet.hash)}.`
  return [
    [
      `## Rules (${ruleSet.rules.length})`,
      ruleSet.rules.length === 0 ? `No rules: none excluded. ${version}` : version,
    ],
    idle.length === 0 ? [] : [`Rules that never fired: ${idle.join(", ")}.`],
    ...ruleSet.rules.map((rule) => ruleSection(rule, ruleHits[rule.id] ?? 0)),
  ]
}

const blindSection = ({ basis, findings: { coverage } }: Report): Paragraphs => {
  if (coverage.blind.length === 0) return [["## Blind spots", "None."]]
  const ruleIds = new Set(basis.ruleSet.rules.map(({ id }) => id))
  const rows = coverage.blind.map(({ field, by }) => [code(field), ruleIds.has(by) ? anchor(by) : prose(by)])
  return [["## Blind spots", "A wrong value planted in these fields would pass."], table(["Field", "Blinded by"], rows)]
}

const policyLines = ({ threshold, declaredThreshold, critical, headers, declaredScope }: Policy): Array<string> => {
  const scope = [
    ...(declaredScope?.ids ?? []),
    ...(declaredScope?.patterns ?? []).map(({ source, flags }) => `/${source}/${flags}`),
  ]
  const overridden =
    threshold === declaredThreshold
      ? ""
      : `, set by \`--threshold\`; the adapter declares ${declaredPercent(declaredThreshold)}`
  return [
    `- Threshold: ${declaredPercent(threshold)} of fixtures must agree${overridden}.`,
    ...(critical.length > 0 ? [`- Critical fields, which diverge at any rate: ${codes(critical)}.`] : []),
    ...(headers === undefined ? [] : [`- Header allowlist: no header is compared but ${codes(headers) || "(none)"}.`]),
    ...(scope.length > 0 ? [`- Declared scope, where a decision may flip: ${codes(scope)}.`] : []),
  ]
}

const suspicionSection = (suspicions: ReadonlyArray<Suspicion>): Paragraphs => {
  if (suspicions.length === 0) return []
  const rows = suspicions
    .toSorted((a, b) => byCodeUnit(a.field, b.field))
    .map(({ field, kind, values }) => [code(field), prose(kind), count(values)])
  return [
    ["## Masked on suspicion", "These may hold nothing sensitive. They are still compared, as tokens."],
    table(["Field", "Taken for", "Values"], rows),
  ]
}

/** normalization-ledger.md: everything that the comparison let pass, and why. */
export const normalizationPage = (report: Report, suspicions: ReadonlyArray<Suspicion>): string =>
  page([
    [
      "# Normalization ledger",
      `${coverageLine(report)} ${measured(report.verdict.sampleSize, "fixture", report.verdict.generatedAt)}.`,
    ],
    ...blindSection(report),
    ...rulesSection(report),
    ["## Declared by the adapter", ...policyLines(report.basis.policy)],
    [
      "## Built in",
      `- Transport and tracing headers are not compared: ${prose([...UNCOMPARED_HEADERS].join(", "))}.`,
      ...BUILT_IN_NORMALIZATIONS.map((sentence) => `- ${prose(sentence)}`),
    ],
    ...suspicionSection(suspicions),
  ])
