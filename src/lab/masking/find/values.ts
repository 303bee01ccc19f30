import { isUtf8 } from "node:buffer"
import { isWord } from "../known.ts"
import type { Place } from "../place.ts"
import { detect } from "../rules/detect.ts"
import { ANY, findEscaped } from "./escapes.ts"
import { deeper, type Finder, type Finding, type Findings, NONE, type Search, settle, wholly } from "./finding.ts"

export const REPEATED = "repeated"

/** The occurrences of known secrets that pass `wanted`. */
export const findKnown = (
  text: string,
  place: Place,
  search: Search,
  wanted: (value: string) => boolean = () => true,
): Array<Finding> =>
  search.known.flatMap((known) =>
    known
      .find(text)
      .filter(([, value]) => wanted(value))
      .map(([start, value]) => ({ ...wholly(value, place, REPEATED), start, end: start + value.length })),
  )

/** Text in base64 always has capitals, which most ids do not. */
export const BASE64_SIGN = /[A-Z][\w+/]{11}/
const BASE64 = /(?<![\w+/-])[\w+/-]{16}[\w+/-]*={0,2}/g

/** How gzip, zip, PDF, JPEG, PNG and GIF begin in base64. Like a body of those types, they cannot be inspected. */
const PACKED = /^(?:H4sI[AC]|UEsDB|JVBERi0|[/_]9j[/_][247]|iVBORw0KGg|R0lGOD)/

const kindInside = (bytes: Buffer, place: Place, search: Search): string | undefined =>
  isUtf8(bytes) ? deeper(search.field, bytes.toString(), place, { ...search, known: [] })[0]?.kind : undefined

/** Base64 is masked whole if it is such a file, or decodes to text that holds something sensitive. */
const findBase64 = (text: string, place: Place, search: Search): Array<Finding> =>
  [...text.matchAll(BASE64)].flatMap(({ 0: run, index }) => {
    const kind = PACKED.test(run) ? "opaque" : kindInside(Buffer.from(run, "base64"), place, search)
    return kind === undefined ? [] : { ...wholly(run, place, kind, true), start: index, end: index + run.length }
  })

/** Finds what is sensitive wherever it stands. */
export const findValues: Finder = (text, place, search) => {
  if (text.length < 6 || place.isExempt) return NONE
  const found = search.known.length === 0 ? [] : findKnown(text, place, search)
  let wasDecoded = false
  const inDecoded: Finder = (decoded) => {
    wasDecoded = decoded !== text
    return wasDecoded ? deeper(findValues, decoded, place, search) : NONE
  }
  // No format says that these escapes are escapes, so two spellings must stay two values.
  for (const finding of findEscaped(inDecoded, ANY, text, place, search)) {
    found.push({ ...finding, value: text.slice(finding.start, finding.end) })
  }
  if (wasDecoded) return settle(found, text)
  for (const { start, value, detector } of detect(text, place.isPlain && !text.includes(" "))) {
    found.push({ ...wholly(value, place, detector.kind, detector.doubtful?.(value)), start, end: start + value.length })
  }
  return settle(BASE64_SIGN.test(text) ? found.concat(findBase64(text, place, search)) : found, text)
}

/** Finds what is sensitive in the key that leads to `place`. A key that is a plain word is left to name its field. */
export const findInKey = (key: string, place: Place, search: Search): Findings => {
  if (place.isExempt || (!place.hasSecretKey && (search.known.length === 0 || isWord(key)))) return NONE
  const findings = findValues(key, place, search)
  return findings.length === 0 && place.hasSecretKey ? [wholly(key, place, "credential", true)] : findings
}
