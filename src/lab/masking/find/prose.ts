import type { Place } from "../place.ts"
import type { Rule } from "../rules/rule.ts"
import { findEscaped, JSON_STRING } from "./escapes.ts"
import { collect, type Finder, type Finding, type Findings, type Search, settle } from "./finding.ts"
import { closingQuote, findJsonFragment } from "./json-fragment.ts"
import { findUrl } from "./url.ts"
import { findKnown, findValues } from "./values.ts"

/** Matches wherever a URL or a named value could stand. A time of day does not. */
export const PROSE_SIGN = /[=?]|:(?<=[A-Za-z_\]]\d?["']? {0,2}:)|\/(?<!\w\/)/

const NAME = String.raw`[A-Za-z_][\w.[\]-]{0,63}`
const URL_START = String.raw`(?<![a-z\d])[a-z][a-z\d+]{1,15}://|(?<=^|[\s"'<(}])/(?=[\w%])|\?(?=[\w.%[\]-]{1,64}=)`
const LANDMARK = new RegExp(
  [
    `(${URL_START})`,
    String.raw`(\{(?=\s{0,64}"))`,
    String.raw`=(?<=(${NAME})\\?["']? {0,2}=)>?`,
    String.raw`:(?<=((?:[A-Za-z]{1,16} ){0,2}${NAME})(?<!\d\d)\\?["']? {0,2}:)(?!:)`,
    String.raw`>(?<=<(?:\w{1,16}:)?(${NAME})>)`,
  ].join("|"),
  "g",
)

const URL_REST = /[^\s"<>\\]*/y
const OPENING = / {0,8}(\\?["'])?/y
const WORD = /[^\s&;,"'<>(){}]*/y
const ELEMENT_TEXT = /[^<]*/y
const LINE = /[^\r\n"'<]*/y
/** Up to the end of the line, or the next name. */
const PHRASE = /(?:(?!,? \w{1,32}[:=])[^\r\n<;"|}]){0,200}/y
const SPACED: ReadonlySet<string> = new Set(["name", "address", "phone", "birth-date"])

/** A password is one word in a sentence, and the rest of the line in YAML. */
const mayHaveSpaces = ({ kind, only }: Rule, text: string, nameStart: number): boolean =>
  kind === "password"
    ? /(?:^|\n) *$/.test(text.slice(Math.max(0, nameStart - 40), nameStart))
    : !only && SPACED.has(kind)

const endOf = (pattern: RegExp, text: string, from: number): number => {
  pattern.lastIndex = from
  pattern.test(text)
  return pattern.lastIndex
}

/** Sentences put punctuation right after a URL. */
const urlEnd = (text: string, start: number): number => {
  let end = endOf(URL_REST, text, start)
  if (start === 0 && end === text.length) return end
  while (end > start + 1 && ".,;:)'".includes(text[end - 1]!)) end--
  return end
}

interface Claim {
  readonly start: number
  readonly end: number
  readonly findings: Findings
}

/** The value after `name=`, `name:` or `<name>`, if the name says anything about it. */
const namedValue = (text: string, match: RegExpExecArray, outer: Place, search: Search): Claim | undefined => {
  const [separator, , , assigned, labelled, tagged] = match
  const place = outer.labelled((assigned ?? labelled ?? tagged)!)
  const { rule } = place
  if (place.hasSecretKey || (rule === undefined && !place.isPlain && !place.isExempt)) return undefined
  OPENING.lastIndex = match.index + separator.length
  const quote = OPENING.exec(text)![1]
  const start = OPENING.lastIndex
  if (quote !== undefined) {
    const end = closingQuote(text, start, quote)
    return { start, end, findings: findEscaped(search.field, JSON_STRING, text.slice(start, end), place, search) }
  }
  const nameStart = match.index - (labelled ?? assigned ?? "").length
  // As an object prints itself: `User(lastName=van Dam, city=Oslo)`.
  const isMember = assigned !== undefined && /(?:[([{]|, )$/.test(text.slice(Math.max(0, nameStart - 2), nameStart))
  const isPhrase = (isMember || labelled !== undefined) && rule !== undefined && mayHaveSpaces(rule, text, nameStart)
  const end = endOf(tagged ? ELEMENT_TEXT : rule?.syntax ? LINE : isPhrase ? PHRASE : WORD, text, start)
  // A card or an account number that is written in groups goes on past its first word.
  const isCutShort = !tagged && !isPhrase && /^[A-Z\d]{4} [A-Z\d]{4}/.test(text.slice(start, start + 9))
  if (isCutShort && findValues(text.slice(start, start + 48), outer, search)[0]?.start === 0) return undefined
  return { start, end, findings: search.field(text.slice(start, end), place, search) }
}

/** Text of no format: a message, a log line, a script. URLs, JSON and named values in it are read as such. */
export const findProse: Finder = (text, place, search) => {
  const found: Array<Finding> = []
  let done = 0
  const catchUp = (to: number): void => collect(found, findValues(text.slice(done, to), place, search), done)
  for (let at = 0; ;) {
    LANDMARK.lastIndex = at
    const match = LANDMARK.exec(text)
    if (match === null) break
    at = LANDMARK.lastIndex
    if (match[2] !== undefined) {
      catchUp(match.index)
      at = done = findJsonFragment(found, text, match.index, place, search)
      continue
    }
    const end = match[1] === undefined ? -1 : urlEnd(text, match.index)
    const claim =
      end < 0
        ? namedValue(text, match, place, search)
        : { start: match.index, end, findings: findUrl(text.slice(match.index, end), place, search) }
    if (claim === undefined) continue
    catchUp(claim.start)
    collect(found, claim.findings, claim.start)
    at = done = claim.end
  }
  catchUp(text.length)
  return done === 0 || search.known.length === 0 ? found : settle([...found, ...findKnown(text, place, search)], text)
}
