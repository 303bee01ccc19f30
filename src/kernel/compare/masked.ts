import type { Check } from "../model/answer.ts"
import type { Secrets } from "../model/raw.ts"
import { holdsToken, unmasked } from "../model/token.ts"
import { formatField } from "../rules/field.ts"
import { timestampOf } from "../value/timestamp.ts"
import { Value } from "../value/value.ts"
import type { Comparison } from "./differ.ts"
import type { Difference } from "./difference.ts"

// Some rules need the value behind a token. They run during the replay, which has the answer's real values, and only
// what passed is stored. The recording's real values are gone, so legacy's own answer stands in for them.

/** The recorded value's secrets were all in the answer too, so the rule saw both values. */
const BOTH = "both"

const real = ({ type, text }: Value, secrets: Secrets): Value =>
  Value.leaf(type === "number" ? type : "string", unmasked(text, secrets))

const passedAs = ({ unchecked: rule, recorded, live }: Difference, secrets: Secrets): string | undefined => {
  if (rule === undefined) return undefined
  const [a, b] = [real(recorded!, secrets), real(live!, secrets)]
  if (!holdsToken(a.text)) return rule.accepts(a, b) ? BOTH : undefined
  if (rule.within !== undefined || !rule.accepts(b, b)) return undefined
  return rule.kind === "timestamp" ? timestampOf(b)!.format : rule.kind
}

/** Runs the rules that masking kept from an answer's values. */
export const checksOf = ({ differences }: Comparison, secrets: Secrets): Array<Check> =>
  differences.flatMap((difference) => {
    const passed = passedAs(difference, secrets)
    return passed === undefined ? [] : [[formatField(difference.path), difference.unchecked!.id, passed] as const]
  })

/** Excludes the differences whose value passed its rule, in the way in which legacy's did. */
export const withChecks = (
  comparison: Comparison,
  own: ReadonlyArray<Check> | undefined,
  legacy: ReadonlyArray<Check> = [],
): Comparison => {
  if (own === undefined) return comparison
  const vouched = new Set(legacy.map(String))
  const held = own.filter((check) => check[2] === BOTH || vouched.has(String(check)))
  const passed = new Set(held.map(([field, ruleId]) => `${ruleId} ${field}`))
  const differences: Array<Difference> = []
  const excluded = [...comparison.excluded]
  for (const difference of comparison.differences) {
    const { path, unchecked } = difference
    if (unchecked && passed.has(`${unchecked.id} ${formatField(path)}`)) excluded.push({ path, ruleId: unchecked.id })
    else differences.push(difference)
  }
  return { differences, excluded }
}

export const noteOnMasked = ({ kind, within }: NonNullable<Difference["unchecked"]>): string =>
  within === undefined
    ? `the ${kind} rule holds for a masked value only if it changed and passed on both sides; if that is too strict, use an id rule or masking.exempt`
    : "a distance cannot be measured to a masked value; add the field to masking.exempt, or use a rule without --within"
