import { isToken } from "../../../kernel/model/token.ts"
import type { Known } from "../known.ts"
import type { Place } from "../place.ts"

/** A stretch of text to replace with the token of `value`, which is the stretch with its escapes undone. */
export interface Finding {
  start: number
  end: number
  /** Empty for the rest of a value that markup interrupts. */
  value: string
  readonly kind: string
  readonly doubtful: boolean
  readonly place: Place
  /** A JSON number, which has to stay one. */
  readonly isNumber?: true
  /** Follows the token. */
  readonly after?: string
  /** Secrets that the value encodes, such as the password in Basic credentials. */
  readonly inner?: ReadonlyArray<string> | undefined
}

/** In order and apart. Whoever gets them may move them. */
export type Findings = ReadonlyArray<Finding>

export const NONE: Findings = []

export interface Search {
  /** Searches the decoded value of a field. Each format calls it, and it calls each format. */
  readonly field: Finder
  /** Secrets to find by their value, wherever they stand. */
  readonly known: ReadonlyArray<Known>
  /** How many formats and encodings are open around the text. */
  layers: number
}

export type Finder = (text: string, place: Place, search: Search) => Findings

export const wholly = (text: string, place: Place, kind: string, doubtful = false): Finding => ({
  start: 0,
  end: text.length,
  value: text,
  kind,
  doubtful,
  place,
})

/** Adds the findings in a piece of text that starts at `offset`. */
export const collect = (into: Array<Finding>, findings: Findings, offset: number): void => {
  for (const finding of findings) {
    finding.start += offset
    finding.end += offset
    into.push(finding)
  }
}

/** Puts findings in order and apart. The first and longest wins, and what sticks out of it is masked by itself. */
export const settle = (findings: Array<Finding>, text: string): Findings => {
  if (findings.length < 2) return findings
  const settled: Array<Finding> = []
  let covered = 0
  for (const finding of findings.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (finding.end <= covered) continue
    settled.push(
      finding.start < covered ? { ...finding, start: covered, value: text.slice(covered, finding.end) } : finding,
    )
    covered = finding.end
  }
  return settled
}

const DEEPEST_LAYER = 12

/** Searches one layer further in. What is wrapped deeper than any service would wrap it is masked unread. */
export const deeper = (finder: Finder, text: string, place: Place, search: Search): Findings => {
  if (search.layers >= DEEPEST_LAYER) return isToken(text) ? NONE : [wholly(text, place, "too-deep", true)]
  search.layers++
  const findings = finder(text, place, search)
  search.layers--
  return findings
}
