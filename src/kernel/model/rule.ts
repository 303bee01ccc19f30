import { hashOfJson } from "./hash.ts"

export const RULE_KINDS = ["timestamp", "id", "unordered", "tolerance", "pattern", "null-as-absent", "ignore"] as const
export type RuleKind = (typeof RULE_KINDS)[number]

/** What a rule does. */
export interface RuleSpec {
  /** A field, which may hold `[*]`, `.*` and `..name`. */
  readonly field: string
  readonly kind: RuleKind
  readonly key?: string
  /** A decimal; seconds for a timestamp. */
  readonly within?: string
  readonly match?: string
  /** Any of a method, a route and a status, such as `GET /orders/:id 404`. */
  readonly when?: string
}

/** A rule in force, as the normalization ledger holds it. */
export interface Rule extends RuleSpec {
  /** `<kind>-<number of its entry>`; also its anchor in a bundle's normalization-ledger.md. */
  readonly id: string
  readonly reason: string
  readonly author: string
  readonly date: string
  /** The fixture classes that it was checked against by self-replay. */
  readonly checkedAgainst: ReadonlyArray<string>
  readonly supersedes?: string
}

/** The rules in force after a number of entries. */
export interface RuleSet {
  /** How many entries the normalization ledger had. */
  readonly version: number
  /** Covers the version and the rules. */
  readonly hash: string
  readonly rules: ReadonlyArray<Rule>
}

export const ruleSetHashOf = ({ version, rules }: Omit<RuleSet, "hash">): string => hashOfJson({ version, rules })

/** Whether a rule would supersede another. */
export const isSameTarget = (a: RuleSpec, b: RuleSpec): boolean =>
  a.field === b.field && a.kind === b.kind && a.when === b.when

/** A rule set as it would be with more rules, for trying them out. */
export const withDrafts = ({ version, rules }: RuleSet, specs: ReadonlyArray<RuleSpec>): RuleSet => {
  const unsigned = { reason: "", author: "", date: "", checkedAgainst: [] }
  const drafts = specs.map((spec, at): Rule => ({ ...spec, ...unsigned, id: `draft-${at + 1}` }))
  const kept = [...rules, ...drafts].filter(
    (rule, at, all) => all.findLastIndex((later) => isSameTarget(rule, later)) === at,
  )
  return { version, hash: ruleSetHashOf({ version, rules: kept }), rules: kept }
}
