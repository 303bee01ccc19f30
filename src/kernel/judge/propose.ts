import type { Difference } from "../compare/difference.ts"
import { idsInLinks, isLink } from "../compare/links.ts"
import { isDurationName, isIdName, nameOf, snakeCase } from "../compare/names.ts"
import { LONG_ID, Renaming } from "../compare/renaming.ts"
import { OWN_HOST } from "../model/exchange.ts"
import { sha256 } from "../model/hash.ts"
import type { RuleSpec } from "../model/rule.ts"
import { detached } from "../model/text.ts"
import { isToken } from "../model/token.ts"
import type { Path } from "../rules/field.ts"
import { isDecimal } from "../value/decimal.ts"
import { timestampOf } from "../value/timestamp.ts"
import { isScalar, type ValueType } from "../value/value.ts"
import { type Sample, wholePattern } from "./pattern.ts"
import { Spots } from "./spots.ts"

const MOST_SAMPLES = 200
/** So many noisy lines are the rows of a table. */
const ROWS = 4
const LONGEST_SAMPLE = 2000

/** 1, 2 or 5 times a power of ten. */
const roundedUp = (amount: number): string => {
  const exponent = Math.floor(Math.log10(amount))
  const leading = [1, 2, 5, 10].find((step) => step * 10 ** exponent >= amount)!
  return String(Number(`${leading}e${exponent}`))
}

/** Whether a rule lets values pass that might be wrong, where the other kinds check what the value is for. */
export const hidesValues = (spec: Pick<RuleSpec, "kind"> | undefined): boolean =>
  spec?.kind === "tolerance" || spec?.kind === "pattern" || spec?.kind === "ignore"

export type Kind = Omit<RuleSpec, "field" | "when">

/** What has been seen of one noisy field, and the narrowest kind of rule that covers all of it. */
export class Symptoms {
  private readonly samples: Array<Sample> = []
  private readonly spots = new Spots()
  private readonly holds = {
    reordered: true,
    nullAbsent: true,
    opaque: true,
    scalar: true,
    timestamp: true,
    decimal: true,
    short: true,
  }
  private readonly values: Array<string> = []
  private type: ValueType | undefined
  private key: string | undefined
  private widestGap = 0
  private largest = 0

  constructor(private readonly path: Path) {}

  add({ nature, recorded: a, live: b, key }: Difference): void {
    const { holds } = this
    holds.reordered &&= nature === "reordered"
    holds.nullAbsent &&= (a === undefined || b === undefined) && (a ?? b)!.type === "null"
    holds.opaque &&= [a, b].some((value) => value?.type === "opaque")
    this.key ??= key
    if (this.values.length < MOST_SAMPLES) this.values.push(detached(b?.text.slice(0, LONGEST_SAMPLE) ?? ""))
    holds.scalar &&= a !== undefined && b !== undefined && isScalar(a) && (nature === "respelled" || a.type === b.type)
    if (!holds.scalar || a === undefined || b === undefined) return
    this.type = a.type
    holds.timestamp &&= nature === "respelled" || (timestampOf(a)?.format ?? "none") === timestampOf(b)?.format
    holds.decimal &&= [a, b].every(({ text }) => isDecimal(text) && !isToken(text))
    if (holds.decimal) {
      this.widestGap = Math.max(this.widestGap, Math.abs(Number(a.text) - Number(b.text)))
      this.largest = Math.max(this.largest, Math.abs(Number(a.text)))
    }
    this.spots.add(a.text, b.text)
    holds.short &&= a.text.length <= LONGEST_SAMPLE && b.text.length <= LONGEST_SAMPLE
    if (holds.short && this.samples.length < MOST_SAMPLES) this.samples.push([detached(a.text), detached(b.text)])
  }

  get valuesHash(): string {
    return sha256(JSON.stringify(this.values))
  }

  private get name(): string {
    return snakeCase(nameOf(this.path))
  }

  /** Where a link to another host also holds a steady id, a pattern keeps more checked. A redirect carries its ids back. */
  private looksLikeLinks(): boolean {
    const pairings = this.samples.map(([a, b]) => idsInLinks(a, b))
    const isForeign =
      this.name !== "location" && this.samples.every(([link]) => link.startsWith("http") && !link.includes(OWN_HOST))
    const holdsData = pairings.every((ids) => ids?.some(([a, b]) => a === b))
    return !pairings.includes(undefined) && !(isForeign && holdsData)
  }

  private looksLikeIds(): boolean {
    const { name, samples } = this
    if (this.path.at(-2) === "lines" || samples.some((pair) => pair.includes(""))) return false
    if (isLink(name, samples[0]![0])) return this.looksLikeLinks()
    const texts = samples.flat()
    const isRandom = (text: string): boolean =>
      isToken(text) || (text.length >= 2 * LONG_ID && /^[\w+/=-]+$/.test(text) && !isDecimal(text))
    const isNamed =
      (isIdName(name) || this.path.at(-2) === "cookies") && texts.every((text) => !/\s|^-?\d+\.\d/.test(text))
    const renaming = new Renaming()
    // A few values that keep coming back, such as the names of hosts, are no ids.
    const isOneToOne = samples.every(([a, b]) => renaming.pair(a, b))
    const isCounted = texts.every((text) => /^\d+$/.test(text) && text.length < LONG_ID)
    return (isOneToOne && (isNamed || texts.every(isRandom))) || (isNamed && isCounted)
  }

  /** Undefined where any rule would hide more than noise. */
  proposal(): Kind | undefined {
    const { holds } = this
    if (holds.reordered) return { kind: "unordered", ...(this.key === undefined ? {} : { key: this.key }) }
    if (holds.nullAbsent) return { kind: "null-as-absent" }
    if (holds.opaque) return { kind: "ignore" }
    if (!holds.scalar) return undefined
    const isEpochNamedId = holds.decimal && isIdName(this.name)
    if (holds.timestamp && !isEpochNamedId) return { kind: "timestamp" }
    if (holds.short && this.looksLikeIds()) return { kind: "id" }
    // A sample never shows the widest gap there is, so the margin is twice the widest seen.
    const isJitter = holds.decimal && this.widestGap > 0 && this.widestGap <= this.largest / 20
    if (isJitter && !isDurationName(this.name)) return { kind: "tolerance", within: roundedUp(this.widestGap * 2) }
    const whole = (): string | undefined => (holds.short ? this.wholePattern() : undefined)
    const around = (): string | undefined => (holds.decimal ? undefined : this.spots.pattern())
    // What a noise group matches is carried into later requests, as a value from a page has to be.
    const match = this.path.at(-2) === "lines" || this.path.length === 2 ? (around() ?? whole()) : (whole() ?? around())
    return match === undefined ? undefined : { kind: "pattern", match }
  }

  /** For noise on so many lines of a text: a rule that may stand on every line, if there is a safe one. */
  proposalForLines(count: number): Kind | undefined {
    const match = this.holds.scalar && (this.spots.areNamed || count >= ROWS) ? this.spots.pattern() : undefined
    return match === undefined ? undefined : { kind: "pattern", match }
  }

  private wholePattern(): string | undefined {
    const { samples } = this
    // A float that varies may take any spelling, and a whole number any length.
    const isFloat = this.type === "number" && samples.flat().some((text) => /[.e]/.test(text))
    return wholePattern(isFloat ? [...samples, ["0", "-0.5"]] : samples)
  }
}
