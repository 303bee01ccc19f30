import { type CompiledRule, type CompiledRules, type RuleCursor, ruleOfKind } from "../rules/compiled.ts"
import { canonicalNumber } from "../value/decimal.ts"
import { isSameInstant } from "../value/timestamp.ts"
import { groupBy, isContainer, isScalar, Value } from "../value/value.ts"
import { compareArrays } from "./arrays.ts"
import type { Difference, Excluded } from "./difference.ts"
import { idsInLinks, isLink, isRenamedLink } from "./links.ts"
import { idOf, type Renaming } from "./renaming.ts"
import type { Walk } from "./walk.ts"

export interface Ids extends Pick<CompiledRules, "hasIds" | "idNames"> {
  readonly renaming: Renaming
  /** Whether the request itself names a recorded id, so that no answer may rename it. */
  readonly isPinned: (id: string) => boolean
}

export interface Comparison {
  readonly differences: ReadonlyArray<Difference>
  readonly excluded: ReadonlyArray<Excluded>
}

const NO_EFFECTS = Value.array([], { lanes: [] })

const isIdentical = (a: Value, b: Value): boolean =>
  a === b ||
  (a.type === b.type && a.text === b.text && (isContainer(a) ? a.text !== "" : a.traits?.attributes === undefined))

const isEqualLeaf = (a: Value, b: Value): boolean =>
  a.type === b.type &&
  (a.text === b.text || (a.type === "number" && canonicalNumber(a.text) === canonicalNumber(b.text)))

const isSameList = (a: ReadonlyArray<string>, b: ReadonlyArray<string>): boolean =>
  a === b || (a.length === b.length && a.every((key, at) => key === b[at]))

/** One walk over two values. This is the only definition of equality. */
class Differ implements Walk {
  readonly differences: Array<Difference> = []
  readonly excluded: Array<Excluded> = []
  readonly renaming: Renaming
  readonly hasIds: boolean
  /** Set when something was judged before every id was known. */
  wantsIds = false
  private readonly path: Array<string | number> = []

  constructor(
    private readonly ids: Ids,
    /** Leaves out unordered arrays that hold ids, which are best matched once the ids around them are paired. */
    private readonly isFirstLook: boolean,
  ) {
    this.renaming = ids.renaming
    this.hasIds = ids.hasIds
  }

  child(step: string | number, a: Value | undefined, b: Value | undefined, parent: RuleCursor): void {
    const cursor = parent.child(step)
    if (a !== undefined && b !== undefined && !cursor.marked && isIdentical(a, b)) return
    this.path.push(step)
    this.compare(a, b, cursor)
    this.path.pop()
  }

  report(nature: Difference["nature"], recorded?: Value, live?: Value, more?: Pick<Difference, "note" | "key">): void {
    this.differences.push({ path: this.path.slice(), nature, recorded, live, ...more })
  }

  exclude(rule: CompiledRule): void {
    this.excluded.push({ path: this.path.slice(), ruleId: rule.id })
  }

  postpone(): boolean {
    this.wantsIds ||= this.isFirstLook
    return this.isFirstLook
  }

  compare(a: Value | undefined, b: Value | undefined, cursor: RuleCursor): void {
    const ignore = ruleOfKind(cursor, "ignore")
    if (ignore !== undefined) return a && b && isIdentical(a, b) ? undefined : this.exclude(ignore)
    if (a === undefined || b === undefined) return this.compareWithAbsent(a, b, cursor)
    if (a.type === "object" && b.type === "object") return this.compareObjects(a, b, cursor)
    if (a.type === "array" && b.type === "array") return compareArrays(this, a, b, cursor)
    this.compareLeaves(a, b, cursor)
    if (a.traits?.attributes && b.traits?.attributes)
      this.compareObjects(a.traits.attributes, b.traits.attributes, cursor)
  }

  private compareWithAbsent(a: Value | undefined, b: Value | undefined, cursor: RuleCursor): void {
    const present = (a ?? b)!
    if (present.traits?.lanes !== undefined) return compareArrays(this, a ?? NO_EFFECTS, b ?? NO_EFFECTS, cursor)
    const rule = present.type === "null" ? ruleOfKind(cursor, "null-as-absent") : undefined
    if (rule === undefined) this.report("changed", a, b)
    else this.exclude(rule)
  }

  private compareObjects(a: Value, b: Value, cursor: RuleCursor): void {
    const { keys, children } = a
    const theirs = b.children
    if (isSameList(keys, b.keys)) {
      for (let at = 0; at < keys.length; at++) this.child(keys[at]!, children[at], theirs[at], cursor)
    } else {
      // A repeated key pairs with its repeat, in order.
      const unpaired = groupBy([...b.keys.keys()].reverse(), (at) => b.keys[at]!)
      for (const [at, key] of keys.entries())
        this.child(key, children[at], theirs[unpaired.get(key)?.pop() ?? -1], cursor)
      for (const at of [...unpaired.values()].flat().sort((x, y) => x - y))
        this.child(b.keys[at]!, undefined, theirs[at], cursor)
    }
    if (a.traits?.order !== undefined && b.traits?.order !== undefined)
      this.compareOrder(a.traits.order, b.traits.order, cursor)
  }

  /** The order of an XML element's children, among the names that both sides have equally often. */
  private compareOrder(ours: ReadonlyArray<string>, theirs: ReadonlyArray<string>, cursor: RuleCursor): void {
    if (isSameList(ours, theirs)) return
    const [ourCounts, theirCounts] = [groupBy(ours, String), groupBy(theirs, String)]
    const isShared = (name: string): boolean => ourCounts.get(name)?.length === theirCounts.get(name)?.length
    const [a, b] = [ours.filter(isShared), theirs.filter(isShared)]
    if (isSameList(a, b)) return
    const rule = ruleOfKind(cursor, "unordered")
    if (rule !== undefined) return this.exclude(rule)
    const nature = a.includes("#text") ? "changed" : "reordered"
    this.report(nature, Value.array(a.map(Value.string)), Value.array(b.map(Value.string)), {
      note: "the order of child elements",
    })
  }

  private compareLeaves(a: Value, b: Value, cursor: RuleCursor): void {
    const isEqual = isEqualLeaf(a, b)
    const idRule = ruleOfKind(cursor, "id")
    if (idRule !== undefined && a.type === b.type && isScalar(a) && a.text !== "" && b.text !== "") {
      const problem = this.pairIds(idOf(a), isEqual ? idOf(a) : idOf(b))
      if (problem !== undefined) this.report("changed", a, b, { note: problem })
      else if (!isEqual) this.exclude(idRule)
      return
    }
    const isText = a.traits?.detail !== undefined && b.traits?.detail !== undefined
    if (isEqual && !(isText && cursor.marked)) return
    const rule = isEqual ? undefined : cursor.here.find(({ accepts }) => accepts(a, b))
    if (rule !== undefined) return this.exclude(rule)
    if (isText && [a, b].some(({ text }) => /[\n<]/.test(text))) {
      return this.compareObjects(a.traits!.detail!()!, b.traits!.detail!()!, cursor)
    }
    if (isEqual || this.isRenamedLink(a, b)) return
    const problem = a.traits?.problem ?? b.traits?.problem
    if (problem !== undefined) return this.report("unparseable", a, b, { note: problem })
    this.report(isSameInstant(a, b) ? "respelled" : "changed", a, b)
  }

  /** Pairs two ids, or says why they cannot be a pair. */
  private pairIds(recorded: string, live: string): string | undefined {
    const pairings = isLink(this.path.at(-1), recorded) ? idsInLinks(recorded, live) : [[recorded, live] as const]
    if (pairings === undefined) return "the URL differs in more than its ids"
    for (const [ours, theirs] of pairings) {
      if (ours !== theirs && this.renaming.liveOf(ours) === undefined && this.ids.isPinned(ours)) {
        return "the request names this id, so the answer may not rename it"
      }
      if (!this.renaming.pair(ours, theirs)) return "the id is paired with another one elsewhere"
    }
    return undefined
  }

  private isRenamedLink(a: Value, b: Value): boolean {
    if (!this.hasIds || a.type !== "string" || b.type !== "string" || !/[/?]/.test(a.text)) return false
    if (isRenamedLink(a.text, b.text, this.renaming, this.ids.idNames)) return true
    this.wantsIds = true
    return false
  }
}

/** Walks are repeated until ids met late have been applied to what came early, which takes three at most. */
const MOST_WALKS = 3

/** Every difference between two values under some rules, in the recorded value's order. It never throws. */
export const diff = (recorded: Value, live: Value, cursor: RuleCursor, ids: Ids): Comparison => {
  for (let walks = 1; ; walks++) {
    const differ = new Differ(ids, walks === 1)
    differ.compare(recorded, live, cursor)
    if (!differ.wantsIds || walks === MOST_WALKS) return differ
  }
}
