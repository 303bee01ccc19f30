import { scalarEnd } from "../../../kernel/value/json-tape.ts"
import type { Place } from "../place.ts"
import { findEscaped, JSON_STRING, unescaped } from "./escapes.ts"
import { collect, type Finding, type Search } from "./finding.ts"
import { findNumber } from "./json.ts"
import { findInKey } from "./values.ts"

const PIECE = /[{}[\]"]|[^\s{}[\]",:][^\r\n{}[\]",]*/g
const COLON_AHEAD = /\s*:/y

/** Where the string that `quote` opened before `from` closes: at its quote, or else at the end of the line. */
export const closingQuote = (text: string, from: number, quote: string): number => {
  let at = from
  while (at < text.length && text[at] !== "\n" && !text.startsWith(quote, at)) at += text[at] === "\\" ? 2 : 1
  return Math.min(at, text.length)
}

/**
 * Searches JSON that is cut short, malformed or set in other text, by name as far as its brackets go.
 * It starts at a bracket, and gives the offset at which that closes.
 */
export const findJsonFragment = (
  found: Array<Finding>,
  text: string,
  from: number,
  outermost: Place,
  search: Search,
): number => {
  const open: Array<{ readonly place: Place; readonly isArray: boolean }> = []
  let place = outermost
  for (let at = from; ;) {
    PIECE.lastIndex = at
    const match = PIECE.exec(text)
    if (match === null) return text.length
    const { 0: piece, index: start } = match
    at = start + piece.length
    if (piece === "{" || piece === "[") open.push({ place, isArray: piece === "[" })
    else if (piece === "}" || piece === "]") open.pop()
    else if (piece === '"') {
      const inner = text.slice(at, closingQuote(text, at, piece))
      COLON_AHEAD.lastIndex = at = Math.min(at + inner.length + 1, text.length)
      if (COLON_AHEAD.test(text)) {
        place = open.at(-1)!.place.child(unescaped(inner, JSON_STRING))
        collect(found, findEscaped(findInKey, JSON_STRING, inner, place, search), start + 1)
        continue
      }
      collect(found, findEscaped(search.field, JSON_STRING, inner, place, search), start + 1)
    } else {
      const bare = piece.trimEnd()
      const isNumber = /^-?\d/.test(bare) && scalarEnd(bare, 0) === bare.length
      collect(found, (isNumber ? findNumber : search.field)(bare, place, search), start)
    }
    const around = open.at(-1)
    if (around === undefined) return at
    place = around.isArray ? around.place.item : around.place
  }
}
