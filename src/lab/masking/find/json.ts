import { isToken } from "../../../kernel/model/token.ts"
import { canonicalNumber } from "../../../kernel/value/decimal.ts"
import {
  after,
  endOf,
  leadOf,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  sourceOf,
  startOf,
  STEP,
  stringOf,
  type Tape,
  unquote,
} from "../../../kernel/value/json-tape.ts"
import type { Place } from "../place.ts"
import { detect } from "../rules/detect.ts"
import { applies } from "../rules/rule.ts"
import { findEscaped, JSON_STRING } from "./escapes.ts"
import { collect, type Finder, type Finding, type Findings, NONE, type Search, wholly } from "./finding.ts"
import { findInKey, REPEATED } from "./values.ts"

/** A number as the digits of an integer, if it is one of a card's size, so that its spelling changes nothing. */
const digitsOf = (source: string): string => {
  if (source.length > 400 || !/[eE]|\.0+$/.test(source)) return source
  const [digits, exponent] = canonicalNumber(source).split("e") as [string, string?]
  const zeros = Number(exponent)
  return zeros >= 0 && zeros < 20 ? digits + "0".repeat(zeros) : source
}

/** A token as a decimal library would write it again. It would compare equal to the token. */
const isRespelledToken = (source: string): boolean =>
  source.length > 20 && /[eE]-|\.0{99}/.test(source) && /^7\d{15,23}e-7[67]\d$/.test(canonicalNumber(source))

/** `source` is a JSON number. */
export const findNumber: Finder = (source, place, search) => {
  const { rule } = place
  if (place.isExempt || (rule === undefined && source.length < 3)) return NONE
  const found = (kind: string, doubtful?: boolean): Findings =>
    isToken(source) ? NONE : [{ ...wholly(source, place, kind, doubtful), isNumber: true }]
  if (isRespelledToken(source)) return found("literal")
  if (place.isPlain && search.known.length === 0) return NONE
  const digits = digitsOf(source)
  // The numbers around a credential are its lifetimes and limits.
  if (rule !== undefined && !(rule.doubtful && rule.kind === "credential") && applies(rule, digits)) {
    return found(rule.kind, rule.doubtful)
  }
  if (search.known.some((known) => known.has(digits))) return found(REPEATED)
  if (digits.length < 14 || place.isPlain || !/^\d+$/.test(digits)) return NONE
  const [detection] = detect(digits)
  return detection === undefined ? NONE : found(detection.detector.kind)
}

/** What the recording did with a value. An answer follows it where the evidence is indirect, so that both sides agree. */
export interface Precedent {
  /** Whether a value at a place that looks harmless is one that the recording holds only as a token. */
  readonly hides: (value: string, place: Place) => boolean
  /** Whether a bare `name` is a person's. `suggested` is what its siblings say. */
  readonly isName: (value: string, place: Place, suggested: boolean) => boolean
}

interface JsonOptions {
  readonly precedent?: Precedent | undefined
  /** Searches only these scalars, in order, each with another source in its place. */
  readonly only?: ReadonlyArray<Substitute>
}

export interface Substitute {
  readonly token: number
  readonly source: string
  /** Where `source` starts in the text that the findings are for. */
  readonly start: number
}

class Walk {
  readonly found: Array<Finding> = []
  /** A substitute is a label, so that a scalar which did not change may have to be read otherwise. */
  isRelabelled = false
  /** The index of the next substitute. */
  private next = 0

  constructor(
    private readonly tape: Tape,
    private readonly search: Search,
    private readonly options: JsonOptions,
  ) {}

  /** Whether anything before the token `end` is still to be searched. */
  private wants(end: number): boolean {
    const { only } = this.options
    return only === undefined || (this.next < only.length && only[this.next]!.token < end)
  }

  value(token: number, place: Place): void {
    const { tape, search } = this
    const lead = leadOf(tape, token)
    const end = after(tape, token)
    if (lead === OPEN_ARRAY) {
      for (let item = token + STEP; item < end && this.wants(end); item = after(tape, item)) {
        if (this.wants(after(tape, item))) this.value(item, place.item)
      }
    } else if (lead === OPEN_OBJECT) {
      let suggestsPerson: boolean | undefined
      let previous: Place | undefined
      for (let key = token + STEP; key < end && this.wants(end); key = after(tape, key + STEP)) {
        if (!this.wants(after(tape, key + STEP))) continue
        let member = (previous = place.childAt(tape, key, previous))
        if (member.hasSecretKey || search.known.length > 0)
          this.string(findInKey, sourceOf(tape, key).slice(1, -1), startOf(tape, key), member)
        if (this.options.only !== undefined && member.givesLabel) {
          this.isRelabelled ||= this.members(token).some((other) => place.child(stringOf(tape, other)).takesLabel)
        }
        if (member.mayBePersonal) {
          suggestsPerson ??= this.members(token).some((other) => place.child(stringOf(tape, other)).suggestsPerson)
          if (this.isName(key + STEP, member, suggestsPerson)) member = member.asPersonal
        } else if (member.takesLabel) member = this.labelled(token, place, member)
        this.value(key + STEP, member)
      }
    } else this.scalar(token, place)
  }

  private members(object: number): Array<number> {
    const keys: Array<number> = []
    for (let key = object + STEP; key < after(this.tape, object); key = after(this.tape, key + STEP)) keys.push(key)
    return keys
  }

  private isName(token: number, place: Place, suggested: boolean): boolean {
    const { precedent, only } = this.options
    const lead = leadOf(this.tape, token)
    if (precedent === undefined || lead === OPEN_OBJECT || lead === OPEN_ARRAY) return suggested
    const source = only?.[this.next]!.source ?? sourceOf(this.tape, token)
    if (source[0] !== '"') return suggested
    const value = unquote(source, 0, source.length)
    // The recording holds a value that has a secret inside it neither whole nor as one token.
    const followed = precedent.isName(value, place, suggested)
    return followed === suggested || this.search.field(value, place, this.search).length > 0 ? suggested : followed
  }

  /** Of several labels the choice goes by kind, because the order of keys must not count. */
  private labelled(object: number, place: Place, member: Place): Place {
    const { tape } = this
    let chosen = member
    for (const key of this.members(object)) {
      if (!place.child(stringOf(tape, key)).givesLabel) continue
      let label = key + STEP
      // A path may be a list of its steps.
      if (leadOf(tape, label) === OPEN_ARRAY) {
        for (let step = label + STEP; step < after(tape, key + STEP); step = after(tape, step)) label = step
      }
      if (leadOf(tape, label) !== QUOTE) continue
      const reading = member.labelled(stringOf(tape, label))
      if (reading.rule !== undefined && (chosen === member || reading.name < chosen.name)) chosen = reading
    }
    return chosen
  }

  private scalar(token: number, place: Place): void {
    const substitute = this.options.only?.[this.next++]
    const text = substitute?.source ?? this.tape.text
    const from = substitute ? 0 : startOf(this.tape, token)
    const to = substitute ? text.length : endOf(this.tape, token)
    const start = substitute?.start ?? from
    const lead = text.charCodeAt(from)
    if (lead === QUOTE) this.string(this.text, text.slice(from + 1, to - 1), start, place)
    else if (lead <= 0x39) collect(this.found, findNumber(text.slice(from, to), place, this.search), start)
  }

  private readonly text: Finder = (text, place, search) => {
    const findings = search.field(text, place, search)
    const isHidden = findings.length === 0 && this.options.precedent?.hides(text, place) === true
    return isHidden ? [wholly(text, place, REPEATED)] : findings
  }

  private string(finder: Finder, inner: string, start: number, place: Place): void {
    const findings = inner.includes("\\")
      ? findEscaped(finder, JSON_STRING, inner, place, this.search)
      : finder(inner, place, this.search)
    if (findings.length > 0) collect(this.found, findings, start + 1)
  }
}

export const findJson = (tape: Tape, place: Place, search: Search, precedent?: Precedent): Findings => {
  const walk = new Walk(tape, search, { precedent })
  walk.value(tape.root, place)
  return walk.found
}

/** The same walk, down only the branches that hold a substitute. Undefined when that is not enough. */
export const findJsonChanges = (
  tape: Tape,
  place: Place,
  search: Search,
  only: ReadonlyArray<Substitute>,
  precedent?: Precedent,
): Findings | undefined => {
  const walk = new Walk(tape, search, { precedent, only })
  walk.value(tape.root, place)
  return walk.isRelabelled ? undefined : walk.found
}
