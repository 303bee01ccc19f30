import { decodeHTMLStrict } from "entities/decode"
import { formDecoded, percentDecoded } from "../../../kernel/formats/form.ts"
import type { Place } from "../place.ts"
import type { Finder, Finding, Findings, Search } from "./finding.ts"

/** How a format spells characters. An escape that decodes to nothing is markup, which masking leaves in place. */
export interface Escapes {
  readonly pattern: RegExp
  /** A decoder for one pass over a text. */
  readonly decoder: () => (escape: string) => string
  /** Decodes a whole text in one call, which is far quicker. Undefined where the text is not well-formed. */
  readonly atOnce?: (text: string) => string | undefined
}

const JSON_ESCAPE = String.raw`\\(?:u[\da-fA-F]{4}|["\\/bfnrt])`
const ENTITY = String.raw`&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});`
const MORE = String.raw`%[89abAB][\da-fA-F]`
const PERCENT = String.raw`%(?:[cdCD][\da-fA-F]${MORE}|[eE][\da-fA-F](?:${MORE}){2}|[fF][0-4](?:${MORE}){3}|[\da-fA-F]{2})`

/** Bytes that are not UTF-8 become lone surrogates, so that no two values decode alike. */
const fromPercent = (escape: string): string =>
  percentDecoded(escape) ??
  escape.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(0xdc00 + parseInt(hex, 16)))

const decodeOne = (escape: string): string => {
  if (escape === "+") return " "
  if (escape[0] === "%") return fromPercent(escape)
  return escape[0] === "&" ? decodeHTMLStrict(escape) : (JSON.parse(`"${escape}"`) as string)
}

const escapes = (source: string): Escapes => ({ pattern: new RegExp(source, "g"), decoder: () => decodeOne })

export const JSON_STRING = escapes(JSON_ESCAPE)
export const URL_PATH: Escapes = { ...escapes(PERCENT), atOnce: percentDecoded }
export const FORM: Escapes = { ...escapes(String.raw`${PERCENT}|\+`), atOnce: formDecoded }
export const ATTRIBUTE = escapes(ENTITY)
/** For text that may hold any of them, though nothing says so. */
export const ANY = escapes(`${JSON_ESCAPE}|${ENTITY}|${PERCENT}`)

export const ELEMENT_TEXT: Escapes = {
  pattern: new RegExp(String.raw`${ENTITY}|<!\[CDATA\[|\]\]>|\r\n?`, "g"),
  decoder: () => {
    let inCdata = false
    return (escape) => {
      if (escape[0] === "\r") return "\n"
      if (escape[0] === "&") return inCdata ? escape : decodeOne(escape)
      if ((escape[0] === "<") === inCdata) return escape
      inCdata = !inCdata
      return ""
    }
  },
}

export const unescaped = (text: string, { pattern, decoder, atOnce }: Escapes): string =>
  text.search(pattern) < 0 ? text : (atOnce?.(text) ?? text.replace(pattern, decoder()))

const DEEPEST_ESCAPE = 8

/** Text with every layer of every kind of escape undone. Two spellings of one value agree in this form. */
export const bare = (text: string): string => {
  let current = text
  for (let layer = 0; layer < DEEPEST_ESCAPE; layer++) {
    const next =
      current.includes("\\") || current.includes("%") || current.includes("&") ? unescaped(current, ANY) : current
    if (next === current) break
    current = next
  }
  return current
}

/** Moves findings from the decoded text to the text as it is written. */
export const relocate = <Stretch extends Pick<Finding, "start" | "end" | "value">>(
  findings: ReadonlyArray<Stretch>,
  written: string,
  { pattern, decoder }: Escapes,
): Array<Stretch> => {
  const moved: Array<Stretch> = []
  const decode = decoder()
  const matches = written.matchAll(pattern)
  let next = matches.next().value
  let shift = 0
  /** Steps over the next escape, and says whether it was markup. */
  const pass = (): boolean => {
    const { length } = decode(next![0])
    shift += next![0].length - length
    next = matches.next().value
    return length === 0
  }
  for (const finding of findings) {
    while (next !== undefined && next.index < finding.start + shift) pass()
    let piece: Stretch = { ...finding, start: finding.start + shift }
    while (next !== undefined && next.index < finding.end + shift) {
      const { index, 0: escape } = next
      if (!pass()) continue
      const isStarted = index > piece.start
      if (isStarted) moved.push({ ...piece, end: index })
      piece = { ...piece, start: index + escape.length, value: isStarted ? "" : piece.value }
    }
    moved.push({ ...piece, end: finding.end + shift })
  }
  return moved
}

/** Searches text as it reads once its escapes are undone. */
export const findEscaped = (
  finder: Finder,
  style: Escapes,
  written: string,
  place: Place,
  search: Search,
): Findings => {
  const text = unescaped(written, style)
  const findings = finder(text, place, search)
  return text === written || findings.length === 0 ? findings : relocate(findings, written, style)
}
