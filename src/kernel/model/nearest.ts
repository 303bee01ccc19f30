import { closest, distance } from "fastest-levenshtein"

const MOST_LISTED = 8

/** A sentence that offers the known name closest to a mistyped one, or lists a few if none is close. */
export const suggest = (typed: string, known: ReadonlyArray<string>): string => {
  if (known.length === 0) return "There are none yet."
  const nearest = closest(typed, known)
  const isClose = distance(typed, nearest) <= Math.max(typed.length, nearest.length) / 2
  return isClose || known.length > MOST_LISTED
    ? `Did you mean ${nearest}?`
    : `There ${known.length === 1 ? "is" : "are"}: ${known.join(", ")}.`
}
