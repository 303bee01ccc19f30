import { formatOf } from "../../../kernel/formats/media-type.ts"
import { alignJson } from "../../../kernel/value/json-align.ts"
import { tapeOf } from "../../../kernel/value/json-tape.ts"
import type { Place } from "../place.ts"
import { type Findings, NONE, type Search } from "./finding.ts"
import { findJsonChanges, type Precedent } from "./json.ts"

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
): Findings | undefined => {
  if (text === recorded.text) return NONE
  const tape = formatOf(mediaType) === "json" ? tapeOf(recorded) : undefined
  if (tape === undefined || "problem" in tape) return undefined
  const only = alignJson(tape, text)?.map(({ token, start, end }) => ({ token, start, source: text.slice(start, end) }))
  return only && findJsonChanges(tape, place, search, only, precedent)
}
