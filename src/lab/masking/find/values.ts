import { isWord } from "../known.ts"
import type { Place } from "../place.ts"
import { type Detector, DETECTORS } from "../rules/detectors.ts"
import { ANY, findEscaped } from "./escapes.ts"
import { deeper, type Finder, type Finding, type Findings, NONE, type Search, settle, wholly } from "./finding.ts"

/** Matches wherever a detector could. */
export const VALUE_SIGN = new RegExp(DETECTORS.map(({ sign }) => sign.source).join("|"))

export const REPEATED = "repeated"

export interface Detection {
  readonly start: number
  readonly value: string
  readonly detector: Detector
}

/** What the detectors find in text as it stands, in no particular order. */
export const detect = (text: string, skipsNumeric = false): Array<Detection> => {
  const detections: Array<Detection> = []
  if (!VALUE_SIGN.test(text)) return detections
  for (const detector of DETECTORS) {
    if ((skipsNumeric && detector.numeric) || !detector.sign.test(text)) continue
    const { pattern, accept } = detector
    pattern.lastIndex = 0
    for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
      const behind = match[1] ?? ""
      const value = behind + match[0]
      const length = accept?.(value) ?? value.length
      const start = match.index - behind.length
      if (length > 0) detections.push({ start, value: value.slice(0, length), detector })
      pattern.lastIndex = Math.max(match.index + 1, start + length)
    }
  }
  return detections
}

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
  return settle(found, text)
}

/** Finds what is sensitive in the key that leads to `place`. A key that is a plain word is left to name its field. */
export const findInKey = (key: string, place: Place, search: Search): Findings => {
  if (place.isExempt || (!place.hasSecretKey && (search.known.length === 0 || isWord(key)))) return NONE
  const findings = findValues(key, place, search)
  return findings.length === 0 && place.hasSecretKey ? [wholly(key, place, "credential", true)] : findings
}
