import { closest } from "fastest-levenshtein"

/** A sentence that offers the known name closest to a mistyped one. */
export const suggest = (typed: string, known: ReadonlyArray<string>): string =>
  known.length === 0 ? "There are none yet." : `Did you mean ${closest(typed, known)}?`
