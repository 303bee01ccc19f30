import { percentDecoded } from "../formats/form.ts"
import type { Pairing } from "../model/answer.ts"
import { isToken } from "../model/token.ts"
import { LONG_ID, type Renaming } from "./renaming.ts"

// Ids inside URLs.

/** Splits into piece, separator, piece. A file extension is a separator, so that `/orders/7.json` holds 7. */
const SEPARATOR = /(\.(?:json|xml|html?|pdf|csv)\b|[/?&=#;,<>"'()\s])/

const decoded = (piece: string): string => percentDecoded(piece) ?? piece

/** How a URL begins, and a date or a fraction does not. */
const URL_START = /^(?:[a-z][\w.+-]*:?|\.{1,2})?[/?]/i

const standsInUrl = (pieces: ReadonlyArray<string>, at: number): boolean => {
  let start = at
  while (start > 0 && /^[/?&=#.]/.test(pieces[start - 1]!)) start -= 2
  const word = pieces.slice(start, at).join("")
  return URL_START.test(word) || URL_START.test(word.replace(/^[\w-]+=/, "")) || word.includes("://")
}

/** Whether `live` is `recorded` with known ids renamed in its path segments and query values. */
export const isRenamedLink = (
  recorded: string,
  live: string,
  renaming: Renaming,
  idNames: ReadonlySet<string>,
): boolean => {
  const ours = recorded.split(SEPARATOR)
  const theirs = live.split(SEPARATOR)
  return (
    ours.length === theirs.length &&
    ours.every((piece, at) => {
      if (piece === theirs[at]) return true
      const id = decoded(piece)
      if (renaming.liveOf(id) !== decoded(theirs[at]!) || !standsInUrl(ours, at)) return false
      const isQueryValue = ours[at - 1] === "=" && /^[?&;]$/.test(ours[at - 3] ?? "")
      return ours[at - 1] === "/" || (isQueryValue && (id.length >= LONG_ID || idNames.has(ours[at - 2]!)))
    })
  )
}

const LINK_NAME = /location|link|href|ur[il]$|^self$|^next$/i

/** Whether an `id` rule on this field is about the ids in a URL, rather than about the text as a whole. */
export const isLink = (name: string | number | undefined, text: string): boolean =>
  text.includes("/") && (/^https?:\/\//.test(text) || LINK_NAME.test(String(name)))

/** The ids that stand in the same places of two URLs; undefined if anything else differs. */
export const idsInLinks = (recorded: string, live: string): Array<Pairing> | undefined => {
  const ours = recorded.split(SEPARATOR)
  const theirs = live.split(SEPARATOR)
  if (ours.length !== theirs.length) return undefined
  const pairings: Array<Pairing> = []
  for (const [at, piece] of ours.entries()) {
    const isPlace = (ours[at - 1] === "/" && ours[at - 2] !== "") || at === 2 || ours[at - 1] === "="
    const isId = isPlace && at % 2 === 0 && theirs[at] !== "" && (isToken(piece) || /\d|[a-z].*[A-Z]/.test(piece))
    if (isId && !/^v\d$/.test(piece)) pairings.push([decoded(piece), decoded(theirs[at]!)])
    else if (piece !== theirs[at]) return undefined
  }
  return pairings
}
