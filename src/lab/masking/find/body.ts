import { formatOf } from "../../../kernel/formats/media-type.ts"
import { scanJson } from "../../../kernel/value/json-tape.ts"
import type { Place } from "../place.ts"
import { type Escapes, findEscaped } from "./escapes.ts"
import { keepingJsonFaults, keepingXmlFault } from "./faults.ts"
import { collect, type Finder, type Finding, type Findings, type Search } from "./finding.ts"
import { findJson, type Precedent } from "./json.ts"
import { findMarkup } from "./markup.ts"
import { findTable, isTable } from "./table.ts"
import { findForm } from "./url.ts"

const findJsonText = (text: string, place: Place, search: Search, precedent?: Precedent): Findings => {
  const tape = scanJson(text)
  return "problem" in tape
    ? keepingJsonFaults(search.field(text, place, search), text)
    : findJson(tape, place, search, precedent)
}

const findLines: Finder = (text, place, search) => {
  const found: Array<Finding> = []
  let at = 0
  for (const line of text.split("\n")) {
    collect(found, findJsonText(line, place.item, search), at)
    at += line.length + 1
  }
  return found
}

/** An event's data may go on over several lines. */
const DATA: Escapes = { pattern: /^data: ?/gm, decoder: () => () => "" }
const DATA_START = /^data:/gm
const DATA_END = /(?:\r\n|\r(?!\n)|\n)(?!data:)/g

const findEvents: Finder = (text, place, search) => {
  const found: Array<Finding> = []
  const data = place.item.child("data")
  for (let done = 0; done < text.length;) {
    DATA_START.lastIndex = done
    const start = DATA_START.exec(text)?.index ?? text.length
    DATA_END.lastIndex = start
    const end = DATA_END.exec(text)?.index ?? text.length
    collect(found, search.field(text.slice(done, start), place.item, search), done)
    collect(found, findEscaped(search.field, DATA, text.slice(start, end), data, search), start)
    done = end
  }
  return found
}

/** Finds what is sensitive in a body. One that is plainly not of its declared format is read by its shape. */
export const findBody = (
  text: string,
  mediaType: string,
  place: Place,
  search: Search,
  precedent?: Precedent,
): Findings => {
  const format = formatOf(mediaType)
  if (format === "json") return findJsonText(text, place, search, precedent)
  if (format === "ndjson") return findLines(text, place, search)
  if (format === "events") return findEvents(text, place, search)
  if (/^\s*[{[]/.test(text)) return search.field(text, place, search)
  if (format === "text") return (isTable(mediaType) ? findTable : search.field)(text, place, search)
  if (format === "html") return findMarkup(text, place, search, true)
  if (format === "xml") return keepingXmlFault(findMarkup(text, place, search, false), text)
  return /^\s*</.test(text) ? search.field(text, place, search) : findForm(text, place, search)
}
