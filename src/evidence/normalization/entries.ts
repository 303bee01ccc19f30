import { hashOfJson } from "../../kernel/model/hash.ts"
import { type Rule, type RuleSet, ruleSetHashOf } from "../../kernel/model/rule.ts"

/** One change. A rule is never edited: a later entry supersedes it. */
export type Entry =
  | ({ readonly action: "add" } & Rule)
  | ({ readonly action: "retire"; readonly supersedes: string } & Pick<
      Rule,
      "field" | "kind" | "reason" | "author" | "date"
    >)

/** The rules that are in force after these entries. */
export const ruleSetOf = (entries: ReadonlyArray<Entry>): RuleSet => {
  const superseded = new Set(entries.map(({ supersedes }) => supersedes))
  const rules = entries.flatMap((entry) => {
    if (entry.action === "retire" || superseded.has(entry.id)) return []
    const { action: _, ...rule } = entry
    return [rule]
  })
  return { version: entries.length, hash: ruleSetHashOf({ version: entries.length, rules }), rules }
}

/** Each entry's hash covers it and all before it. */
export const chainOf = (entries: ReadonlyArray<Entry>): Array<string> => {
  let previous = ""
  return entries.map((entry) => (previous = hashOfJson({ previous, entry })))
}
