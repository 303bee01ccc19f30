import { byCodeUnit } from "../model/text.ts"
import { type RuleCursor, ruleOfKind, steadyPart } from "../rules/compiled.ts"
import { canonicalNumber } from "../value/decimal.ts"
import { timestampOf } from "../value/timestamp.ts"
import { isContainer, isScalar, type Value } from "../value/value.ts"
import { idOf, type Renaming } from "./renaming.ts"

/**
 * What elements are matched by when their order does not count. It only proposes pairs: the differ still compares each
 * pair, so a poor likeness can cost a false difference but can never hide one.
 */
export interface Likeness {
  /** Equal for any two values that the rules could take for the same. */
  readonly print: string
  /** What the print leaves out, by which values of one print are sorted. */
  readonly rest: ReadonlyArray<string | number>
}

export interface Viewpoint {
  readonly side: "recorded" | "live"
  readonly renaming: Renaming
  /** Whether a URL may hold a renamed id. */
  readonly hasIds: boolean
}

/** Text that cannot run into what follows it. */
const counted = (text: string): string => `${text.length}:${text}`

const numberPrint = (text: string, rest: Array<string | number>): string => {
  const double = Number(text)
  // A double tells apart the numbers that people write, but not long ids.
  if (Math.abs(double) > Number.MAX_SAFE_INTEGER) return canonicalNumber(text)
  if (text.length > 15) rest.push(canonicalNumber(text))
  return `#${double}`
}

const leafPrint = (value: Value, cursor: RuleCursor, view: Viewpoint, rest: Array<string | number>): string => {
  if (!isScalar(value)) return value.type + counted(value.text)
  if (ruleOfKind(cursor, "id")) {
    const id = idOf(value)
    const live = view.side === "recorded" ? view.renaming.liveOf(id) : view.renaming.hasLive(id) ? id : undefined
    return live === undefined ? "id" : `id${counted(live)}`
  }
  const loose = cursor.here.find(({ kind }) => kind === "tolerance" || kind === "timestamp" || kind === "pattern")
  if (loose?.within !== undefined)
    rest.push(Number(loose.kind === "tolerance" ? value.text : timestampOf(value)?.nanoseconds()))
  if (loose !== undefined) return `loose${counted(steadyPart(value, loose.noise))}`
  if (value.type === "number") return numberPrint(value.text, rest)
  if (!view.hasIds || !value.text.includes("/")) return counted(value.text)
  rest.push(value.text)
  return "link"
}

const printOf = (value: Value, cursor: RuleCursor, view: Viewpoint, rest: Array<string | number>): string => {
  if (!isContainer(value)) return leafPrint(value, cursor, view, rest)
  const order = value.children.map((_, at) => at)
  if (value.type === "object") order.sort((a, b) => byCodeUnit(value.keys[a]!, value.keys[b]!))
  const prints: Array<string> = []
  for (const at of order) {
    const child = value.children[at]!
    const below = cursor.below(value, at)
    if (ruleOfKind(below, "ignore") || (child.type === "null" && ruleOfKind(below, "null-as-absent"))) continue
    const print = printOf(child, below, view, rest)
    prints.push(value.type === "object" ? counted(value.keys[at]!) + print : print)
  }
  if (value.type === "object") return `{${prints.join()}}`
  if (!ruleOfKind(cursor, "unordered")) rest.push(prints.join())
  return `[${prints.sort().join()}]`
}

export const likenessOf = (value: Value, cursor: RuleCursor, view: Viewpoint): Likeness => {
  const rest: Array<string | number> = []
  return { print: printOf(value, cursor, view, rest), rest }
}

export const byRest = (a: Likeness, b: Likeness): number => {
  for (const [at, ours] of a.rest.entries()) {
    const theirs = b.rest[at] ?? ""
    if (ours !== theirs) return ours < theirs ? -1 : ours > theirs ? 1 : 0
  }
  return 0
}
