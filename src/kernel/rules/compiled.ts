import type { Rule } from "../model/rule.ts"
import { holdsToken } from "../model/token.ts"
import { isDecimal, isWithin } from "../value/decimal.ts"
import { secondsApart, timestampOf } from "../value/timestamp.ts"
import { isScalar, type Value } from "../value/value.ts"
import { Cursor } from "./cursor.ts"
import { parseField } from "./field.ts"
import { parseScope } from "./scope.ts"

export interface CompiledRule extends Pick<Rule, "id" | "field" | "kind"> {
  readonly key: string | undefined
  readonly within: string | undefined
  readonly when: string | undefined
  /** Whether the rule takes two unequal values for the same. The kinds that need more than two values never do. */
  readonly accepts: (recorded: Value, live: Value) => boolean
  /** Stands for each exclusion that is only counted. */
  readonly hit: { readonly path: readonly []; readonly ruleId: string }
  /** Whether it has to see the value behind a token. */
  readonly needsRealValues: boolean
  /** For a pattern that leaves the text around its matches checked: finds them all. */
  readonly noise: RegExp | undefined
}

/** Marked where an `id` rule or a noise group applies, since their values are wanted even from text that is identical. */
export type RuleCursor = Cursor<CompiledRule>

const isAmount = (value: Value): boolean => isScalar(value) && isDecimal(value.text)

/** A pattern that leaves the text around its matches checked. */
export const partial = (source: string): string => `(?<noise>${source})`

export const isPartial = (match: string): boolean => match.startsWith("(?<noise>")

export const steadyPart = ({ text }: Value, noise: RegExp | undefined): string =>
  noise ? text.replace(noise, "\0") : ""

const acceptorOf = ({ kind, within, match }: Rule, noise: RegExp | undefined): CompiledRule["accepts"] => {
  if (kind === "tolerance") {
    return (a, b) => a.type === b.type && isAmount(a) && isAmount(b) && isWithin(a.text, b.text, within!)
  }
  if (kind === "pattern") {
    const pattern = new RegExp(match!)
    return (a, b) =>
      a.type === b.type &&
      isScalar(a) &&
      pattern.test(a.text) &&
      pattern.test(b.text) &&
      steadyPart(a, noise) === steadyPart(b, noise)
  }
  if (kind !== "timestamp") return () => false
  return (recorded, live) => {
    const a = timestampOf(recorded)
    const b = timestampOf(live)
    if (a === undefined || b === undefined) return false
    if (a.format === b.format && within === undefined) return true
    const apart = secondsApart(a, b)
    return apart !== undefined && isWithin(apart, "0", a.format === b.format ? within! : "0")
  }
}

/** A token says nothing of the value behind it, except to a pattern that is about tokens or that compares them. */
const compile = (rule: Rule): CompiledRule => {
  const { kind, match = "" } = rule
  const noise = kind === "pattern" && isPartial(match) ? new RegExp(match, "g") : undefined
  const accepts = acceptorOf(rule, noise)
  const needsRealValues =
    kind === "pattern" ? !isPartial(match) && !match.includes("masked_") : kind === "timestamp" || kind === "tolerance"
  // Written out, every rule has one shape, which a spread of stored rules does not give.
  return {
    id: rule.id,
    field: rule.field,
    kind,
    key: rule.key,
    within: rule.within,
    when: rule.when,
    hit: { path: [], ruleId: rule.id },
    needsRealValues,
    noise,
    accepts: needsRealValues ? (a, b) => accepts(a, b) && !holdsToken(a.text) && !holdsToken(b.text) : accepts,
  }
}

export interface CompiledRules {
  /** The root cursor of the rules whose scope holds a recorded step. */
  readonly at: (method: string, path: string, status: number) => RuleCursor
  readonly hasIds: boolean
  /** The keys that `id` rules end in. A short id is carried only into path segments and fields of these names. */
  readonly idNames: ReadonlySet<string>
}

/** The name that a request would give the field: `id` for `order.@id` and for a form's `order[id]`. */
export const lastName = (field: string): Array<string> =>
  parseField(field)!
    .flatMap((step) => ("deep" in step ? [step.deep] : "at" in step && typeof step.at === "string" ? [step.at] : []))
    .filter((name) => name !== "#text")
    .slice(-1)
    .map((name) => name.replace(/^@|^.*\[(?=[^\]])|(?:\]|\[\])+$/g, ""))

export const compileRules = (rules: ReadonlyArray<Rule>): CompiledRules => {
  const compiled = rules.map(compile)
  const scopes = [...new Set(rules.flatMap((rule) => rule.when ?? []))].map((when) => ({
    when,
    holds: parseScope(when)!,
  }))
  const roots = new Map<string, RuleCursor>()
  const ids = rules.filter((rule) => rule.kind === "id")
  return {
    hasIds: ids.length > 0,
    idNames: new Set(ids.flatMap((rule) => lastName(rule.field))),
    at: (method, path, status) => {
      const holding = scopes.filter(({ holds }) => holds(method, path, status)).map(({ when }) => when)
      const key = holding.join("\n")
      let root = roots.get(key)
      if (root === undefined) {
        const inScope = compiled.filter(({ when }) => when === undefined || holding.includes(when))
        roots.set(key, (root = Cursor.of(inScope, ({ kind, noise }) => kind === "id" || noise !== undefined)))
      }
      return root
    },
  }
}

export const ruleOfKind = ({ here }: RuleCursor, kind: Rule["kind"]): CompiledRule | undefined => {
  for (let at = 0; at < here.length; at++) if (here[at]!.kind === kind) return here[at]
  return undefined
}
