import { percentDecoded } from "../formats/form.ts"
import type { Pairing } from "../model/answer.ts"
import { isToken } from "../model/token.ts"
import { isIdName } from "./names.ts"
import { LONG_ID } from "./renaming.ts"

// Ids inside URLs.

/** Splits into piece, separator, piece. A file extension is a separator, so that `/orders/7.json` holds 7. */
const SEPARATOR = /(\.(?:json|xml|html?|pdf|csv)\b|[/?&=#;,<>"'()\s])/

export const linkPieces = (text: string): Array<string> => text.split(SEPARATOR)

export const pieceText = (piece: string): string => percentDecoded(piece) ?? piece

/** How a URL begins, and a date or a fraction does not. */
const URL_START = /^(?:[a-z][\w.+-]*:?|\.{1,2})?[/?]/i

const standsInUrl = (pieces: ReadonlyArray<string>, at: number): boolean => {
  let start = at
  while (start > 0 && /^[/?&=#.]/.test(pieces[start - 1]!)) start -= 2
  const word = pieces.slice(start, at).join("")
  return URL_START.test(word) || URL_START.test(word.replace(/^[\w-]+=/, "")) || word.includes("://")
}

/** Whether a known id that stands here is that id: in a path segment, or in a query value that is long or named for one. */
export const isPlaceOfId = (pieces: ReadonlyArray<string>, at: number, idNames: ReadonlySet<string>): boolean => {
  const isQueryValue = pieces[at - 1] === "=" && /^[?&;]$/.test(pieces[at - 3] ?? "")
  const fits = isQueryValue ? pieces[at]!.length >= LONG_ID || idNames.has(pieces[at - 2]!) : pieces[at - 1] === "/"
  return fits && standsInUrl(pieces, at)
}

/** These say where a page begins, as `limit` and `page` do not. */
const POSITION_NAME = /after|before/i

const LINK_NAME = /location|link|href|ur[il]$|^self$|^next$/i

/** Whether an `id` rule on this field is about the ids in a URL, rather than about the text as a whole. */
export const isLink = (name: string | number | undefined, text: string): boolean =>
  text.includes("/") && (/^https?:\/\//.test(text) || LINK_NAME.test(String(name)))

/** The ids that stand in the same places of two URLs; undefined if anything else differs. */
export const idsInLinks = (recorded: string, live: string): Array<Pairing> | undefined => {
  const ours = linkPieces(recorded)
  const theirs = linkPieces(live)
  if (ours.length !== theirs.length) return undefined
  const pairings: Array<Pairing> = []
  for (const [at, piece] of ours.entries()) {
    const name = ours[at - 2] ?? ""
    const isPlace =
      ours[at - 1] === "="
        ? piece.length >= LONG_ID || isIdName(name) || POSITION_NAME.test(name)
        : (ours[at - 1] === "/" && name !== "") || at === 2
    const isId = isPlace && at % 2 === 0 && theirs[at] !== "" && (isToken(piece) || /\d|[a-z].*[A-Z]/.test(piece))
    if (isId && !/^v\d$/.test(piece)) pairings.push([pieceText(piece), pieceText(theirs[at]!)])
    else if (piece !== theirs[at]) return undefined
  }
  return pairings
}
