import { amongSiblings, type Place } from "../place.ts"
import { type Escapes, findEscaped } from "./escapes.ts"
import { collect, type Finder, type Finding } from "./finding.ts"

const DOUBLED: Escapes = { pattern: /""/g, decoder: () => () => '"' }

export const isTable = (mediaType: string): boolean => /[/-](?:csv|tab-separated-values)$/.test(mediaType)

/** The quote that closes a cell, or the end of the text. */
const cellEnd = (text: string, from: number): number => {
  let at = text.indexOf('"', from)
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2)
  return at < 0 ? text.length : at
}

/** CSV, with whichever of comma, semicolon and tab comes first as its separator. */
export const findTable: Finder = (text, table, search) => {
  const found: Array<Finding> = []
  const boundary = new RegExp(`[${/[,;\t]/.exec(text)?.[0] ?? ","}\r\n]`, "g")
  const headings: Array<Place> = []
  let columns: ReadonlyArray<Place> | undefined
  let column = 0
  for (let at = 0; at < text.length;) {
    const place = columns?.[column] ?? table
    let quoted = ""
    if (text[at] === '"') {
      quoted = text.slice(at + 1, cellEnd(text, at + 1))
      collect(found, findEscaped(search.field, DOUBLED, quoted, place, search), at + 1)
      at += quoted.length + 2
    }
    boundary.lastIndex = at
    const end = boundary.exec(text)?.index ?? text.length
    const bare = text.slice(at, end)
    collect(found, search.field(bare, place, search), at)
    if (columns === undefined) headings.push(table.labelled(quoted + bare))
    const endsRow = text[end] === "\n" || text[end] === "\r"
    if (endsRow) columns ??= amongSiblings(headings)
    column = endsRow ? 0 : column + 1
    at = end + 1
  }
  return found
}
