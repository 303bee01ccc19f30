import type { RuleCursor } from "../rules/compiled.ts"
import { groupBy, isScalar, toJson, type Value } from "../value/value.ts"
import { byRest, type Likeness, likenessOf } from "./likeness.ts"
import type { Renaming } from "./renaming.ts"

export interface Matching {
  readonly recorded: ReadonlyArray<Value>
  readonly live: ReadonlyArray<Value>
  /** The cursor of an element. */
  readonly cursor: RuleCursor
  readonly renaming: Renaming
  readonly hasIds: boolean
  /** The member, or dotted path of members, that identifies an element. */
  readonly key?: string | undefined
  /** A trial comparison of two elements, by index. */
  readonly agree: (recorded: number, live: number) => boolean
}

/** For each recorded element the index of its live partner, or NONE. */
export type Partners = Array<number>
export const NONE = -1

/** Up to this many look-alikes, every way of pairing them is considered. */
const EXHAUSTIVE = 48

interface Element extends Likeness {
  readonly at: number
  readonly value: Value
}

/** Kuhn's algorithm, for look-alikes that sorting did not pair up. */
const matchExhaustively = (
  ours: Array<Element>,
  theirs: Array<Element>,
  { agree }: Matching,
  partners: Partners,
): void => {
  const agrees = ours.map((a) => theirs.map((b) => agree(a.at, b.at)))
  const owner = theirs.map(() => NONE)
  const place = (a: number, tried: Set<number>): boolean =>
    theirs.some((_, b) => {
      if (!agrees[a]![b] || tried.has(b)) return false
      tried.add(b)
      if (owner[b] !== NONE && !place(owner[b]!, tried)) return false
      owner[b] = a
      return true
    })
  for (const a of ours.keys()) place(a, new Set())
  for (const [b, a] of owner.entries()) if (a !== NONE) partners[ours[a]!.at] = theirs[b]!.at
}

const matchLookAlikes = (
  ours: Array<Element>,
  theirs: Array<Element>,
  matching: Matching,
  partners: Partners,
): void => {
  const zip = (others = theirs): void => {
    for (const [n, { at }] of ours.entries()) partners[at] = others[n]?.at ?? NONE
  }
  if (ours.length === 1 && theirs.length === 1) return zip()
  const spellings = groupBy(theirs.toReversed(), ({ value }) => toJson(value))
  const twins = ours.map(({ value }) => spellings.get(toJson(value))?.pop())
  if (twins.every((twin) => twin !== undefined)) return zip(twins)
  ours.sort(byRest)
  theirs.sort(byRest)
  const isFew = Math.max(ours.length, theirs.length) <= EXHAUSTIVE
  if (!isFew || (ours.length === theirs.length && ours.every((a, n) => matching.agree(a.at, theirs[n]!.at))))
    return zip()
  matchExhaustively(ours, theirs, matching, partners)
}

const memberAt = (value: Value, cursor: RuleCursor, key: string): readonly [Value, RuleCursor] | undefined => {
  const whole = value.member(key)
  if (whole !== undefined) return [whole, cursor.below(value, value.keys.indexOf(key))]
  const dot = key.indexOf(".")
  const outer = dot < 0 ? undefined : value.member(key.slice(0, dot))
  return outer && memberAt(outer, cursor.child(key.slice(0, dot)), key.slice(dot + 1))
}

/** Where no rule applies, elements with one spelling are equal, and no other pairing could do better. */
const matchTwins = ({ recorded, live }: Matching): Partners => {
  const firstFree = new Map<string, number>()
  const nextFree = new Int32Array(live.length)
  for (let at = live.length - 1; at >= 0; at--) {
    const { text } = live[at]!
    nextFree[at] = firstFree.get(text) ?? NONE
    if (text !== "") firstFree.set(text, at)
  }
  return recorded.map(({ type, text }) => {
    const twin = firstFree.get(text) ?? NONE
    if (twin === NONE || live[twin]!.type !== type) return NONE
    firstFree.set(text, nextFree[twin]!)
    return twin
  })
}

/** Pairs elements that look alike, then those that share their key. */
export const matchElements = (matching: Matching): Partners => {
  const { recorded, live, cursor, renaming, hasIds, key } = matching
  const views = { recorded: { side: "recorded", renaming, hasIds }, live: { side: "live", renaming, hasIds } } as const
  const partners: Partners = cursor.isBare ? matchTwins(matching) : recorded.map(() => NONE)
  const elementsOf = (values: ReadonlyArray<Value>, free: Array<number>, side: keyof typeof views): Array<Element> =>
    free.map((at) => {
      const { print, rest } = likenessOf(values[at]!, cursor, views[side])
      return { print, rest, at, value: values[at]! }
    })
  const ours = elementsOf(
    recorded,
    [...partners.keys()].filter((at) => partners[at] === NONE),
    "recorded",
  )
  const theirs = elementsOf(live, unpartnered(partners, live.length), "live")
  const lookAlikes = groupBy(theirs, ({ print }) => print)
  for (const [print, same] of groupBy(ours, ({ print }) => print)) {
    if (lookAlikes.has(print)) matchLookAlikes(same, lookAlikes.get(print)!, matching, partners)
  }
  if (key === undefined || !partners.includes(NONE)) return partners
  const keyOf = ({ value }: Element, side: keyof typeof views): string | undefined => {
    const found = memberAt(value, cursor, key)
    return found && likenessOf(...found, views[side]).print
  }
  const taken = new Set(partners)
  const byKey = groupBy(theirs.filter(({ at }) => !taken.has(at)).reverse(), (element) => keyOf(element, "live"))
  byKey.delete(undefined)
  for (const element of ours) {
    if (partners[element.at] === NONE) partners[element.at] = byKey.get(keyOf(element, "recorded"))?.pop()?.at ?? NONE
  }
  return partners
}

/** The indexes below `count` that are nobody's partner. */
export const unpartnered = (partners: Partners, count: number): Array<number> => {
  const isTaken = new Uint8Array(count)
  for (const partner of partners) if (partner !== NONE) isTaken[partner] = 1
  const free: Array<number> = []
  for (let at = 0; at < count; at++) if (isTaken[at] === 0) free.push(at)
  return free
}

/** Pairs what is left in order, so that a changed element reads as a change and not as one lost and one added. */
export const matchRemaining = (partners: Partners, liveCount: number): Partners => {
  const free = unpartnered(partners, liveCount).reverse()
  return partners.map((partner) => (partner === NONE ? (free.pop() ?? NONE) : partner))
}

const KEY_LIKE = /(?:id|key|sku|code|slug|name)$/i

/** A member whose values are distinct, and the same on both sides. */
export const guessKey = (recorded: ReadonlyArray<Value>, live: ReadonlyArray<Value>): string | undefined => {
  const keys = recorded[0]!.keys.slice(0, 64)
  return [...keys.filter((key) => KEY_LIKE.test(key)), ...keys.filter((key) => !KEY_LIKE.test(key))].find((key) => {
    const textOf = (element: Value): string | undefined => {
      const member = element.member(key)
      return member !== undefined && isScalar(member) ? member.text : undefined
    }
    const ours = new Set(recorded.map(textOf))
    return (
      !ours.has(undefined) && ours.size === recorded.length && live.every((element) => ours.delete(textOf(element)))
    )
  })
}
