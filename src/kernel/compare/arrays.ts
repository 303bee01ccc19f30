import { type RuleCursor, ruleOfKind } from "../rules/compiled.ts"
import { groupBy, type Value } from "../value/value.ts"
import { guessKey, matchElements, matchRemaining, NONE, type Partners, unpartnered } from "./match.ts"
import { mark, type Walk } from "./walk.ts"

/** No rule names this index, so its cursor is that of any element. */
const ANY_INDEX = -1

/** Compares each element with its partner. An element that only the live side has stands past the recorded ones. */
const comparePartners = (walk: Walk, a: Value, b: Value, cursor: RuleCursor, partners: Partners): void => {
  for (let at = 0; at < partners.length; at++)
    walk.child(at, a.children[at], b.children[partners[at]!], cursor.child(at))
  for (const [n, extra] of unpartnered(partners, b.children.length).entries()) {
    walk.child(a.children.length + n, undefined, b.children[extra], cursor.child(a.children.length + n))
  }
}

const match = (
  walk: Walk,
  recorded: ReadonlyArray<Value>,
  live: ReadonlyArray<Value>,
  cursor: RuleCursor,
  key?: string,
): Partners =>
  matchElements({
    recorded,
    live,
    key,
    cursor: cursor.child(ANY_INDEX),
    renaming: walk.renaming,
    hasIds: walk.hasIds,
    agree: (ours, theirs) => {
      const windBack = mark(walk)
      walk.child(ANY_INDEX, recorded[ours], live[theirs], cursor.child(ANY_INDEX))
      return windBack().differences.length === 0
    },
  })

const isMoved = (partners: Partners): boolean => partners.some((partner, at) => partner !== at)

const lanesOf = (effects: Value): Array<Array<number>> => [
  ...groupBy(effects.children.keys(), (at) => effects.traits!.lanes![at]).values(),
]

/** Puts the live effects in the recorded order, as far as that moves none within its lane. Lanes match by their first. */
const alignLanes = (walk: Walk, a: Value, b: Value, cursor: RuleCursor): Partners => {
  const [ours, theirs] = [lanesOf(a), lanesOf(b)]
  const heads = (effects: Value, lanes: Array<Array<number>>): Array<Value> =>
    lanes.map(([first]) => effects.children[first!]!)
  const partners: Partners = a.children.map(() => NONE)
  for (const [lane, other] of matchRemaining(
    match(walk, heads(a, ours), heads(b, theirs), cursor, "key"),
    theirs.length,
  ).entries()) {
    for (const [n, at] of ours[lane]!.entries()) partners[at] = theirs[other]?.[n] ?? NONE
  }
  return partners
}

/** Order within a lane counts by contract, so no rule is missing where it differs. */
const hasLanes = ({ traits }: Value): boolean =>
  traits?.lanes !== undefined && traits.lanes.length > 1 && traits.lanes.some((lane) => lane !== -1)

/** Text that gained or lost a line would differ in every later one, so only the first counts. */
const compareLines = (walk: Walk, a: Value, b: Value, cursor: RuleCursor): void => {
  const before = walk.differences.length
  for (let at = 0; at < Math.max(a.children.length, b.children.length); at++) {
    walk.child(at, a.children[at], b.children[at], cursor.child(at))
    if (a.children.length !== b.children.length && walk.differences.length > before) return
  }
}

/** Compares by position. Where that fails and the elements only changed places, that is the difference. */
const compareInOrder = (walk: Walk, a: Value, b: Value, cursor: RuleCursor): void => {
  const [ours, theirs] = [a.children, b.children]
  const windBack = mark(walk)
  let differing = 0
  for (let at = 0; at < Math.max(ours.length, theirs.length); at++) {
    const before = walk.differences.length
    walk.child(at, ours[at], theirs[at], cursor.child(at))
    if (walk.differences.length > before) differing++
  }
  if (differing < 2 || ours.length !== theirs.length) return
  const inOrder = windBack()
  const key = guessKey(ours, theirs)
  const partners = match(walk, ours, theirs, cursor, key)
  if (!isMoved(partners) || partners.includes(NONE)) return inOrder.keep()
  comparePartners(walk, a, b, cursor, partners)
  const moved = windBack()
  if (moved.differences.length >= inOrder.differences.length) return inOrder.keep()
  walk.report("reordered", a, b, { key })
  moved.keep()
}

export const compareArrays = (walk: Walk, a: Value, b: Value, cursor: RuleCursor): void => {
  const rule = ruleOfKind(cursor, "unordered")
  if (rule === undefined && a.traits?.lines) return compareLines(walk, a, b, cursor)
  if (a === b || (rule === undefined && !hasLanes(a) && !hasLanes(b))) {
    return compareInOrder(walk, a, b, cursor)
  }
  if (cursor.marked && walk.postpone()) return
  if (rule === undefined) {
    const isLaned = b.traits?.lanes !== undefined
    return isLaned
      ? comparePartners(walk, a, b, cursor, alignLanes(walk, a, b, cursor))
      : compareInOrder(walk, a, b, cursor)
  }
  const matched = match(walk, a.children, b.children, cursor, rule.key)
  const partners = rule.key === undefined ? matchRemaining(matched, b.children.length) : matched
  if (isMoved(partners)) walk.exclude(rule)
  comparePartners(walk, a, b, cursor, partners)
}
