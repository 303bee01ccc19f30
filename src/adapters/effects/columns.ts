import { isUtf8 } from "node:buffer"
import { sha256 } from "../../kernel/model/hash.ts"
import { scanJson } from "../../kernel/value/json-tape.ts"

// One spelling for each kind of column value, as JSON text, whichever engine holds it.

export const NULL = "null"

export const spellText = (text: string): string => JSON.stringify(text)

/** NaN and the infinities are no JSON numbers, and stay text. */
export const spellNumber = (text: string): string => (/^-?\d/.test(text) ? text : spellText(text))

/** The shortest decimal that reads back as the same 4-byte float. */
export const spellFloat = (value: number): string => {
  let digits = 1
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== Math.fround(value)) digits++
  return spellNumber(String(Number(value.toPrecision(digits))))
}

const CLOCK = /^(?:(\d{4}-\d\d-\d\d) )?(-?\d+:\d\d:\d\d)(?:\.(\d{1,6}))?(?:\+00)?$/

/** A timestamp in UTC or a time of day, always to the microsecond so that its format does not vary with its value. */
export const spellTime = (text: string): string => {
  const [, date, time, fraction = ""] = CLOCK.exec(text) ?? []
  if (time === undefined) return spellText(text)
  const exact = `${time}.${fraction.padEnd(6, "0")}`
  return spellText(date === undefined ? exact : `${date}T${exact}Z`)
}

/** Masking cannot look inside hex or base64, so bytes that are not text are kept only as a hash. */
export const textOfBytes = (bytes: Buffer): string => (isUtf8(bytes) ? bytes.toString() : sha256(bytes))

export const spellJson = (text: string): string => ("problem" in scanJson(text) ? spellText(text) : text)

/** The value of a text column, read as the JSON that it holds. */
export const asJsonColumn = (value: string): string =>
  value.startsWith('"') ? spellJson(JSON.parse(value) as string) : value

/** A text column's text; any other column's JSON. */
export const contentOf = (value: string): string => (value.startsWith('"') ? (JSON.parse(value) as string) : value)
