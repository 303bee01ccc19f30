import type { Rule } from "../model/rule.ts"
import { isToken } from "../model/token.ts"
import { isDecimal, isWithin } from "../value/decimal.ts"
import { secondsApart, timestampOf } from "../value/timestamp.ts"
import { isScalar, type Value } from "../value/value.ts"
import { Cursor } from "./cursor.ts"
import { parseField } from "./field.ts"
import { parseScope } from "./scope.ts"

export interface CompiledRule extends Rule {
  /** Whether the rule takes two unequal values for the same. The kinds that need more than two values never do. */
  readonly accepts: (recorded: Value, live: Value) => boolean
}

/** Marked where an `id` rule applies, since ids are checked even in text that is identical. */
export type RuleCursor = Cursor<CompiledRule>

const isAmount = (value: Value): boolean => isScalar(value) && isDecimal(value.text) && !isToken(value.text)

const acceptorOf = ({ kind, within, match }: Rule): CompiledRule["accepts"] => {
  if (kind === "tolerance") {
    return (a, b) => a.type === b.type && isAmount(a) && isAmount(b) && isWithin(a.text, b.text, within!)
  }
  if (kind === "pattern") {
    const pattern = new RegExp(match!)
    return (a, b) => a.type === b.type && isScalar(a) && pattern.test(a.text) && pattern.test(b.text)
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

export interface CompiledRules {
  /** The root cursor of the rules whose scope holds a recorded step. */
  readonly at: (method: string, path: string, status: number) => RuleCursor
  readonly hasIds: boolean
  /** The keys that `id` rules end in. A short id is carried only into path segments and fields of these names. */
  readonly idNames: ReadonlySet<string>
}

const lastName = (field: string): Array<string> =>
  parseField(field)!
    .flatMap((step) => ("deep" in step ? [step.deep] : "at" in step && typeof step.at === "string" ? [step.at] : []))
    .filter((name) => name !== "#text")
    .slice(-1)
    .map((name) => name.replace(/^@/, ""))

export const compileRules = (rules: ReadonlyArray<Rule>): CompiledRules => {
  const compiled = rules.map((rule) => ({ ...rule, accepts: acceptorOf(rule) }))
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
        roots.set(key, (root = Cursor.of(inScope, ({ kind }) => kind === "id")))
      }
      return root
    },
  }
}

export const ruleOfKind = (cursor: RuleCursor, kind: Rule["kind"]): CompiledRule | undefined =>
  cursor.here.length === 0 ? undefined : cursor.here.find((rule) => rule.kind === kind)
