import type { Pairing } from "../model/answer.ts"
import { holdsToken } from "../model/token.ts"
import { type CompiledRule, type RuleCursor, ruleOfKind } from "../rules/compiled.ts"
import { isSameNumber } from "../value/decimal.ts"
import { isSameInstant } from "../value/timestamp.ts"
import { isContainer, isScalar, Value } from "../value/value.ts"
import { compareArrays } from "./arrays.ts"
import { type Difference, type Excluded, MOST_LISTED } from "./difference.ts"
import type { Ids } from "./ids.ts"
import { noteOnMasked } from "./masked.ts"
import { compareObjects } from "./objects.ts"
import { idOf, LONG_ID, type Renaming } from "./renaming.ts"
import type { Remarks, Walk } from "./walk.ts"

export interface Comparison {
  readonly differences: ReadonlyArray<Difference>
  readonly excluded: ReadonlyArray<Excluded>
  /** The long values that noise groups matched. They are carried like ids, but held to no renaming. */
  readonly noise?: ReadonlyArray<Pairing> | undefined
}

const NO_EFFECTS = Value.array([], { lanes: [] })

const isIdentical = (a: Value, b: Value): boolean =>
  a === b ||
  (a.type === b.type && a.text === b.text && (isContainer(a) ? a.text !== "" : a.traits?.attributes === undefined))

const isEqualLeaf = (a: Value, b: Value): boolean =>
  a.type === b.type && (a.type === "number" ? isSameNumber(a.text, b.text) : a.text === b.text)

const mayHoldLink = (value: Value): boolean => value.text.includes("/") || (isContainer(value) && value.text === "")

const MOST_NOISE = 100

const noiseOf = (pattern: RegExp, a: Value, b: Value): Array<Pairing> => {
  const theirs = b.text.match(pattern) ?? []
  return (a.text.match(pattern) ?? [])
    .slice(0, Math.min(theirs.length, MOST_NOISE))
    .flatMap((ours, at) => (ours.length < LONG_ID ? [] : [[ours, theirs[at]!] as const]))
}

/** One walk over two values. This is the only definition of equality. */
class Differ implements Walk {
  readonly differences: Array<Difference> = []
  readonly excluded: Array<Excluded> = []
  noise: Array<Pairing> | undefined
  readonly renaming: Renaming
  readonly hasIds: boolean
  /** Set when something was judged before every id was known. */
  wantsIds = false
  /** Set when an id was renamed that a URL may hold, so that a URL which stayed the same may be wrong. */
  wantsLinks = false
  private readonly path: Array<string | number> = []

  constructor(
    private readonly ids: Ids,
    /** Leaves out unordered arrays that hold ids, which are best matched once the ids around them are paired. */
    private readonly isFirstLook: boolean,
    private readonly readsLinks: boolean,
  ) {
    this.renaming = ids.renaming
    this.hasIds = ids.rules.hasIds
  }

  child(step: string | number, a: Value | undefined, b: Value | undefined, cursor: RuleCursor): void {
    const isSettled = a !== undefined && b !== undefined && !cursor.marked && isIdentical(a, b)
    if (isSettled && !(this.readsLinks && mayHoldLink(a))) return
    this.path.push(step)
    this.compare(a, b, cursor)
    this.path.pop()
  }

  report(nature: Difference["nature"], recorded?: Value, live?: Value, more?: Remarks): void {
    this.differences.push({ path: this.path.slice(), nature, recorded, live, ...more })
  }

  exclude(rule: CompiledRule): void {
    const isShown = this.excluded.length < MOST_LISTED
    this.excluded.push(isShown ? { path: this.path.slice(), ruleId: rule.id } : rule.hit)
  }

  awaitIds(): void {
    this.wantsIds = true
  }

  postpone(): boolean {
    this.wantsIds ||= this.isFirstLook
    return this.isFirstLook
  }

  compare(a: Value | undefined, b: Value | undefined, cursor: RuleCursor): void {
    const ignore = ruleOfKind(cursor, "ignore")
    if (ignore !== undefined) return a && b && isIdentical(a, b) ? undefined : this.exclude(ignore)
    if (a === undefined || b === undefined) return this.compareWithAbsent(a, b, cursor)
    if (a.type === "object" && b.type === "object") return compareObjects(this, a, b, cursor)
    if (a.type === "array" && b.type === "array") return compareArrays(this, a, b, cursor)
    const idRule = ruleOfKind(cursor, "id")
    if (idRule !== undefined && a.type === b.type && isScalar(a) && a.text !== "" && b.text !== "")
      this.compareIds(a, b, idRule)
    else this.compareLeaves(a, b, cursor)
    if (a.traits?.attributes && b.traits?.attributes)
      compareObjects(this, a.traits.attributes, b.traits.attributes, cursor)
  }

  private compareWithAbsent(a: Value | undefined, b: Value | undefined, cursor: RuleCursor): void {
    const present = (a ?? b)!
    if (present.traits?.lanes !== undefined) return compareArrays(this, a ?? NO_EFFECTS, b ?? NO_EFFECTS, cursor)
    const rule = present.type === "null" ? ruleOfKind(cursor, "null-as-absent") : undefined
    if (rule === undefined) this.report("changed", a, b)
    else this.exclude(rule)
  }

  private compareIds(a: Value, b: Value, rule: CompiledRule): void {
    const isEqual = isEqualLeaf(a, b)
    const id = idOf(a)
    const problem = this.ids.pair(this.path[this.path.length - 1], id, isEqual ? id : idOf(b))
    if (problem !== undefined) return this.report("changed", a, b, { note: problem })
    if (isEqual) return
    this.exclude(rule)
    this.wantsLinks ||= this.readsLinks || this.ids.mayBeLinked(id)
  }

  private compareLeaves(a: Value, b: Value, cursor: RuleCursor): void {
    const isText = a.traits?.detail !== undefined && b.traits?.detail !== undefined
    for (const { noise } of cursor.here) if (noise !== undefined) (this.noise ??= []).push(...noiseOf(noise, a, b))
    if (isEqualLeaf(a, b)) {
      if (isText && cursor.marked) return this.compareTexts(a, b, cursor)
      if (this.readsLinks && cursor.here.length === 0 && !this.ids.isSameLink(a.text, b.text))
        this.report("changed", a, b, { note: "the URL holds an id that the answer has renamed elsewhere" })
      return
    }
    for (const rule of cursor.here) if (rule.accepts(a, b)) return this.exclude(rule)
    const isMasked = a.type === b.type && isScalar(a) && (holdsToken(a.text) || holdsToken(b.text))
    const unchecked = isMasked ? cursor.here.find(({ needsRealValues }) => needsRealValues) : undefined
    if (isText && unchecked === undefined && /[\n<]/.test(a.text + b.text)) return this.compareTexts(a, b, cursor)
    if (this.isRenamedLink(a, b)) return
    if (unchecked !== undefined) return this.report("changed", a, b, { note: noteOnMasked(unchecked), unchecked })
    const problem = a.traits?.problem ?? b.traits?.problem
    if (problem !== undefined) return this.report("unparseable", a, b, { note: problem })
    this.report(isSameInstant(a, b) ? "respelled" : "changed", a, b)
  }

  private compareTexts(a: Value, b: Value, cursor: RuleCursor): void {
    compareObjects(this, a.traits!.detail!(), b.traits!.detail!(), cursor)
  }

  private isRenamedLink(a: Value, b: Value): boolean {
    if (!this.hasIds || a.type !== "string" || b.type !== "string" || !/[/?]/.test(a.text)) return false
    if (this.ids.isSameLink(a.text, b.text)) return true
    this.awaitIds()
    return false
  }
}

/** Walks are repeated until ids met late have been applied to what came early, which takes three at most. */
const MOST_WALKS = 3

/** Every difference between two values under some rules, in the recorded value's order. It never throws. */
export const diff = (recorded: Value, live: Value, cursor: RuleCursor, ids: Ids): Comparison => {
  for (let walks = 1, readsLinks = false; ; walks++) {
    const differ: Differ = new Differ(ids, walks === 1, readsLinks)
    differ.compare(recorded, live, cursor)
    if (walks === MOST_WALKS || !(differ.wantsIds || (differ.wantsLinks && !readsLinks))) return differ
    readsLinks ||= differ.wantsLinks
  }
}
