import { holdsToken } from "../../kernel/model/token.ts"
import { bare } from "./find/escapes.ts"
import { PERSONS } from "./rules/names.ts"
import { INSTANT } from "./rules/rule.ts"

/** A shorter value could stand somewhere else by chance. */
const SHORTEST = 8
/** Up to this many, searching for each in turn is faster than one pass with a hash. */
const FEW = 32

/** A cookie often remembers where to go next. */
const ROUTE = /^\/[a-z/_.-]*$/
const WORD = /^[A-Za-z]{1,15}$/
const COMMON_WORD = new RegExp(
  `^(?:required|undefined|password|username|addresses|(?:${PERSONS.replaceAll(",", "|")})s?)$`,
  "i",
)

export const isWord = (value: string): boolean => WORD.test(value)

/** Whether a secret is distinctive enough to be sought elsewhere. A password that is "password" is not. */
export const isDistinctive = (value: string): boolean =>
  value.length >= SHORTEST &&
  !INSTANT.test(value) &&
  !ROUTE.test(value) &&
  !holdsToken(value) &&
  !COMMON_WORD.test(value)

/** Of the eight characters that end at `code`: each older one has been shifted out. */
const rolled = (hash: number, code: number): number => ((hash << 4) ^ code) & 0x3fffffff
const wordOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> 24

/** A number inside a longer one, or a word inside a longer one, is another value. */
const standsAlone = (text: string, start: number, value: string): boolean => {
  const joins = /^\d+$/.test(value) ? /\d/ : isWord(value) ? /[A-Za-z]/ : undefined
  return joins === undefined || !joins.test(text.charAt(start - 1) + text.charAt(start + value.length))
}

export type Occurrence = readonly [start: number, value: string]

/** Secrets that are known by value, to be found in any text in time linear in its length. */
export class Known {
  private readonly values = new Set<string>()
  /** From the hash of a value's first characters to the lengths of the values that start so. */
  private lengths: Map<number, Array<number>> | undefined
  /** A bit for each of those hashes, which spares most positions the look-up. */
  private filter: Int32Array | undefined

  constructor(values: Iterable<string> = []) {
    for (const value of values) this.add(value)
  }

  get size(): number {
    return this.values.size
  }

  add(value: string): void {
    if (!isDistinctive(value)) return
    this.addSpelling(value)
    // A form writes a space as a plus, and reads a plus that was left unescaped as a space. CSV doubles a quote.
    if (value.includes(" ")) this.addSpelling(value.replaceAll(" ", "+"))
    if (value.includes("+")) this.addSpelling(value.replaceAll("+", " "))
    if (value.includes('"')) this.addSpelling(value.replaceAll('"', '""'))
    const plain = bare(value)
    if (plain !== value && !this.has(plain)) this.add(plain)
  }

  forget(value: string): boolean {
    return this.values.delete(value)
  }

  has(value: string): boolean {
    return this.values.has(value)
  }

  /** Every occurrence, in no particular order. They may overlap. */
  find(text: string): Array<Occurrence> {
    const found: Array<Occurrence> = []
    if (text.length < SHORTEST) return found
    if (this.lengths === undefined) {
      for (const value of this.values) {
        for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length)) {
          if (standsAlone(text, at, value)) found.push([at, value])
        }
      }
      return found
    }
    const filter = this.filter!
    let hash = 0
    for (let at = 0; at < text.length; at++) {
      hash = rolled(hash, text.charCodeAt(at))
      const start = at + 1 - SHORTEST
      const lengths = start < 0 || (filter[wordOf(hash)]! & (1 << hash)) === 0 ? undefined : this.lengths.get(hash)
      if (lengths === undefined) continue
      for (const length of lengths) {
        const value = text.slice(start, start + length)
        if (this.values.has(value) && standsAlone(text, start, value)) found.push([start, value])
      }
    }
    return found
  }

  private addSpelling(value: string): void {
    this.values.add(value)
    if (this.lengths !== undefined) this.index(value)
    else if (this.values.size > FEW) {
      this.lengths = new Map()
      this.filter = new Int32Array(256)
      for (const each of this.values) this.index(each)
    }
  }

  private index(value: string): void {
    let hash = 0
    for (let at = 0; at < SHORTEST; at++) hash = rolled(hash, value.charCodeAt(at))
    this.filter![wordOf(hash)]! |= 1 << hash
    const lengths = this.lengths!.get(hash)
    if (lengths === undefined) this.lengths!.set(hash, [value.length])
    else if (!lengths.includes(value.length)) lengths.push(value.length)
  }
}

/** Whether a known secret may stand in one of the texts, as it is or behind escapes. */
export const mayHold = (texts: ReadonlyArray<string>, all: ReadonlyArray<Known>): boolean =>
  all.some(
    (known) =>
      known.size > 0 &&
      texts.some((text) => {
        const plain = bare(text.includes("<![CDATA[") ? text.replace(/<!\[CDATA\[|\]\]>/g, "") : text)
        return known.find(text).length > 0 || (plain !== text && known.find(plain).length > 0)
      }),
  )
