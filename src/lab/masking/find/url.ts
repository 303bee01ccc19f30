import { amongSiblings, type Place } from "../place.ts"
import { DIGITS, OPAQUE_VALUE } from "../rules/rule.ts"
import { findWhole } from "./credentials.ts"
import { findEscaped, FORM, unescaped, URL_PATH } from "./escapes.ts"
import { collect, type Finder, type Finding, type Findings, type Search, settle } from "./finding.ts"
import { findInKey, findKnown, findValues } from "./values.ts"

const FORM_START = /^[A-Za-z_][\w.%[\]-]{0,255}=/

const PADDED_BASE64 = /^[\w-]*={1,2}$/

/** Whether text reads as a form although nothing declares it one. */
export const isForm = (text: string): boolean =>
  FORM_START.test(text) && !PADDED_BASE64.test(text) && !/[\s"<>;]|='/.test(text)

/** Adds the known secrets that hold a separator, and so were cut apart before anything could find them. */
const withSpanning = (found: Array<Finding>, text: string, place: Place, search: Search): Findings =>
  search.known.length === 0
    ? found
    : settle([...found, ...findKnown(text, place, search, (value) => /[/?#&=;:@+%]/.test(value))], text)

/** `user[address][city]` is `user.address.city`. */
export const memberAt = (place: Place, name: string): Place =>
  name.includes("[")
    ? name.split(/[[\]]+/, 32).reduce((outer, key) => (/^\d*$/.test(key) ? outer : outer.child(key)), place)
    : place.child(name)

const findInName: Finder = (name, place, search) =>
  name.includes("[") ? findValues(name, place, search) : findInKey(name, place, search)

export const findForm: Finder = (text, place, search) => {
  const found: Array<Finding> = []
  const pairs = text.split("&")
  const names = pairs.map((pair) => pair.slice(0, pair.indexOf("=") + 1))
  const members = amongSiblings(
    names.map((name) => (name === "" ? place : memberAt(place, unescaped(name.slice(0, -1), FORM)))),
  )
  let at = 0
  for (const [index, pair] of pairs.entries()) {
    const [name, member] = [names[index]!, members[index]!]
    if (name !== "") collect(found, findEscaped(findInName, FORM, name.slice(0, -1), member, search), at)
    collect(found, findEscaped(search.field, FORM, pair.slice(name.length), member, search), at + name.length)
    at += pair.length + 1
  }
  return withSpanning(found, text, place, search)
}

const NUMBERED = /^(?:phone|national-id|birth-date|bank-account)$/
const isOpaque = (segment: string): boolean => /\d/.test(segment) && OPAQUE_VALUE.test(segment)

/** After `/token/` or `/reset/` stands a credential or the next word of a route. Only its shape tells which. */
const findSegment =
  (before: string, isFirst: boolean): Finder =>
  (segment, place, search) => {
    if (isFirst && /^[a-z]*$/.test(segment)) return []
    const named = segment.length >= 8 && /^[A-Za-z_-]{2,32}$/.test(before) ? place.labelled(before) : place
    const { rule } = named
    if (rule === undefined) return search.field(segment, named, search)
    const isSecret = NUMBERED.test(rule.kind)
      ? DIGITS.test(segment) || isOpaque(segment)
      : rule.kind !== "address" && rule.kind !== "name" && isOpaque(segment)
    return isSecret ? findWhole(segment, named, rule) : search.field(segment, place, search)
  }

const AUTHORITY = /^(?:[a-z][a-z\d+.-]{0,15}:)?\/\/(?:([^/?#]*)@)?([^/?#]*)/i

const findUserInfo: Finder = (text, place) => findWhole(text, place, { kind: "credential" })

/** A URL, or the end of one. `query` is where its parameters stand. */
export const findUrl = (text: string, place: Place, search: Search, query = place.labelled("query")): Findings => {
  const found: Array<Finding> = []
  const [authority = "", userInfo, host = ""] = AUTHORITY.exec(text) ?? []
  let at = authority.indexOf("//") + 2
  for (const piece of userInfo?.split(":") ?? []) {
    collect(found, findEscaped(findUserInfo, URL_PATH, piece, place, search), at)
    at += piece.length + 1
  }
  collect(found, findValues(host, place, search), authority.length - host.length)
  at = authority.length
  const mark = text.slice(at).search(/[?#]/)
  const pathEnd = mark < 0 ? text.length : at + mark
  let before = ""
  for (const segment of text.slice(at, pathEnd).split("/")) {
    if (segment.length > 3) {
      collect(found, findEscaped(findSegment(before, before === ""), URL_PATH, segment, place, search), at)
    }
    at += segment.length + 1
    before = segment
  }
  for (const parameters of mark < 0 ? [] : text.slice(pathEnd + 1).split("#")) {
    collect(found, findForm(parameters, query, search), at)
    at += parameters.length + 1
  }
  return withSpanning(found, text, place, search)
}
