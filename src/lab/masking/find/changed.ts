import { formatOf } from "../../../kernel/formats/media-type.ts"
import { alignJson } from "../../../kernel/value/json-align.ts"
import { tapeOf } from "../../../kernel/value/json-tape.ts"
import type { Place } from "../place.ts"
import { type Findings, NONE, type Search } from "./finding.ts"
import { findJsonChanges, type Precedent, type Substitute } from "./json.ts"

interface Changed {
  readonly findings: Findings
  /** The changed scalars that are not masked. Undefined when some are masked only in part. */
  readonly unseen: string | undefined
}

const unseenOf = (changes: ReadonlyArray<Substitute>, findings: Findings): string | undefined => {
  let unseen = ""
  let next = 0
  for (const { start, source } of changes) {
    const finding = findings[next]
    if (finding === undefined || finding.start >= start + source.length) unseen += `${source},`
    else if (finding.end - finding.start >= source.length - 2) next++
    else return undefined
  }
  return unseen
}

/**
 * What `findBody` would find in `text`, from a search of only the scalars in which it differs from the recording.
 * The rest is the recording's own, which is masked already. Undefined when the two differ in more than scalars.
 */
export const findChanged = (
  text: string,
  recorded: { readonly text: string },
  mediaType: string,
  place: Place,
  search: Search,
  precedent: Precedent | undefined,
): Changed | undefined => {
  if (text === recorded.text) return { findings: NONE, unseen: "" }
  const tape = formatOf(mediaType) === "json" ? tapeOf(recorded) : undefined
  if (tape === undefined || "problem" in tape) return undefined
  const only = alignJson(tape, text)?.map(({ token, start, end }) => ({ token, start, source: text.slice(start, end) }))
  const findings = only && findJsonChanges(tape, place, search, only, precedent)
  return findings && { findings, unseen: unseenOf(only!, findings) }
}
