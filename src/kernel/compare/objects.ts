import { type RuleCursor, ruleOfKind } from "../rules/compiled.ts"
import { isRepeats, REPEATS } from "../value/gather.ts"
import { groupBy, Value } from "../value/value.ts"
import { LONG_ID } from "./renaming.ts"
import type { Walk } from "./walk.ts"

const isSameList = (a: ReadonlyArray<string>, b: ReadonlyArray<string>): boolean =>
  a === b || (a.length === b.length && a.every((key, at) => key === b[at]))

const asRepeats = (value: Value | undefined): Value | undefined =>
  value === undefined || isRepeats(value) ? value : Value.array([value], REPEATS)

const compareMember = (
  walk: Walk,
  parent: Value,
  key: string,
  a: Value | undefined,
  b: Value | undefined,
  cursor: RuleCursor,
): void => {
  const below = cursor.child(key)
  if (parent.traits?.repeats === undefined) walk.child(key, a, b, below)
  else if (isRepeats(a) || isRepeats(b)) walk.child(key, asRepeats(a), asRepeats(b), below)
  else walk.child(key, a, b, below.alone)
}

/** The order of an XML element's children, among the names that both sides have equally often. */
const compareOrder = (
  walk: Walk,
  ours: ReadonlyArray<string>,
  theirs: ReadonlyArray<string>,
  cursor: RuleCursor,
): void => {
  if (isSameList(ours, theirs)) return
  const [ourCounts, theirCounts] = [groupBy(ours, String), groupBy(theirs, String)]
  const isShared = (name: string): boolean => ourCounts.get(name)?.length === theirCounts.get(name)?.length
  const [a, b] = [ours.filter(isShared), theirs.filter(isShared)]
  if (isSameList(a, b)) return
  const rule = ruleOfKind(cursor, "unordered")
  if (rule !== undefined) return walk.exclude(rule)
  const nature = a.includes("#text") ? "changed" : "reordered"
  walk.report(nature, Value.array(a.map(Value.string)), Value.array(b.map(Value.string)), {
    note: "the order of child elements",
  })
}

/** A repeated key pairs with its repeat, in order. A key that is a long id pairs with the id's new name. */
const compareByKey = (walk: Walk, a: Value, b: Value, cursor: RuleCursor): void => {
  const unpaired = groupBy([...b.keys.keys()].reverse(), (at) => b.keys[at]!)
  for (const [at, key] of a.keys.entries()) {
    const mayBeId = walk.hasIds && key.length >= LONG_ID && !unpaired.has(key) && /[\d_]/.test(key)
    const renamed = mayBeId ? walk.renaming.liveOf(key) : key
    if (renamed === undefined) walk.awaitIds()
    compareMember(walk, a, key, a.children[at], b.children[unpaired.get(renamed ?? key)?.pop() ?? -1], cursor)
  }
  for (const at of [...unpaired.values()].flat().sort((x, y) => x - y))
    compareMember(walk, a, b.keys[at]!, undefined, b.children[at], cursor)
}

export const compareObjects = (walk: Walk, a: Value, b: Value, cursor: RuleCursor): void => {
  const { keys, children } = a
  if (isSameList(keys, b.keys)) {
    const theirs = b.children
    for (let at = 0; at < keys.length; at++) compareMember(walk, a, keys[at]!, children[at], theirs[at], cursor)
  } else compareByKey(walk, a, b, cursor)
  if (a.traits?.order !== undefined && b.traits?.order !== undefined)
    compareOrder(walk, a.traits.order, b.traits.order, cursor)
}
