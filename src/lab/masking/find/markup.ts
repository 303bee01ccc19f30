import { amongSiblings, type Place } from "../place.ts"
import { ATTRIBUTE, ELEMENT_TEXT, findEscaped } from "./escapes.ts"
import { collect, type Finding, type Findings, type Search, settle } from "./finding.ts"
import { HtmlFields } from "./html-fields.ts"
import { memberAt } from "./url.ts"
import { findInKey } from "./values.ts"

// A parser would give up on malformed markup, and would not say where each character of a value was written.

const TAG = /<(?:!\[CDATA\[|!--|(\/?)([A-Za-z_\xc0-\uffff][\w:.\xc0-\uffff-]{0,255})(?<!:)(?=[\s/>]))/g
const ATTRIBUTE_AT = /(\s*)([^\s=<>"'/]+)(?:(\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?/y
const TAG_END = /\s*\/?>/y
const SCRIPT_END = /<\/script/gi

/** Attributes that name the field whose value the element carries. */
const NAMING = /^(?:name|key|itemprop|property|id|type|class)$/i
const CARRYING = /^(?:value|content)$/i

export const isMarkup = (text: string): boolean => /^[\s\ufeff]*</.test(text) && text.search(TAG) >= 0

const localName = (name: string): string => name.slice(name.indexOf(":") + 1)

const indexAfter = (text: string, closer: string, from: number): number => {
  const at = text.indexOf(closer, from)
  return at < 0 ? text.length : at + closer.length
}

interface Attribute {
  readonly name: string
  readonly nameStart: number
  readonly value: string
  readonly start: number
}

/** The attributes from `from` on, and where they end. */
const attributesAt = (text: string, from: number): readonly [Array<Attribute>, number] => {
  const attributes: Array<Attribute> = []
  let at = (ATTRIBUTE_AT.lastIndex = from)
  for (let match = ATTRIBUTE_AT.exec(text); match !== null; match = ATTRIBUTE_AT.exec(text)) {
    const [, space, name, equals = "", double, single, bare] = match
    const nameStart = at + space!.length
    const start = nameStart + name!.length + equals.length + (bare === undefined ? 1 : 0)
    attributes.push({ name: name!, nameStart, value: double ?? single ?? bare ?? "", start })
    at = ATTRIBUTE_AT.lastIndex
  }
  return [attributes, at]
}

/** `element` as the sensitive field that one of its attributes names, if one does. Their order does not count. */
const namedBy = (attributes: ReadonlyArray<Attribute>, element: Place): Place | undefined =>
  attributes
    .filter(({ name, value }) => NAMING.test(name) && value.length < 200)
    .flatMap(({ name, value }) => (name === "class" ? value.split(" ") : [value]))
    .sort()
    .map((label) => (label.includes("[") ? memberAt(element, label) : element.labelled(label)))
    .find((place) => place.rule !== undefined)

interface Open {
  readonly name: string
  readonly place: Place
  /** The text of its last `<name>` or `<key>`, which names a `<value>` after it. */
  label?: string
  /** What to mask in its `<name>` if another of its children turns out to suggest a person. */
  ifPerson?: Array<Finding>
  isPerson?: boolean
}

/** XML or HTML, well formed or not. In HTML a tag's name says nothing, and need not be closed. */
export const findMarkup = (
  text: string,
  outermost: Place,
  search: Search,
  isHtml = /^\s*<(?:!doctype html|html)/i.test(text),
): Findings => {
  const found: Array<Finding> = []
  const open: Array<Open> = [{ name: "", place: outermost }]
  const html = isHtml ? new HtmlFields(outermost) : undefined
  const withNames: Array<Open> = []
  let done = 0
  const readText = (end: number): void => {
    const written = text.slice(done, end)
    if (!/\S/.test(written)) return
    const place = html?.placeOf(written) ?? open.at(-1)!.place
    const findAs = (field: Place): Findings => findEscaped(search.field, ELEMENT_TEXT, written, field, search)
    collect(found, findAs(place), done)
    const around = open.at(-2)
    if (around === undefined) return
    if (place.name === "name" || place.name === "key") around.label = written.trim()
    if (!place.mayBePersonal) return
    if (around.ifPerson === undefined) withNames.push(around)
    collect((around.ifPerson ??= []), findAs(place.asPersonal), done)
  }
  const readRaw = (start: number, end: number): void =>
    collect(found, search.field(text.slice(start, end), outermost, search), start)

  const readTag = (tag: string, from: number): number => {
    const around = open.at(-1)!
    const element = isHtml ? outermost : around.place.child(localName(tag))
    if (element.hasSecretKey && !isHtml) collect(found, findInKey(tag, element, search), from - tag.length)
    const [attributes, end] = attributesAt(text, from)
    const labelled = element.name === "value" && around.label !== undefined ? element.labelled(around.label) : undefined
    const named = element.rule === undefined ? (labelled ?? namedBy(attributes, element)) : undefined
    around.isPerson ||= element.suggestsPerson
    const places = isHtml
      ? attributes.map(({ name }) => element.labelled(name))
      : amongSiblings(attributes.map(({ name }) => element.child(`@${localName(name)}`)))
    for (const [index, { name, nameStart, value, start }] of attributes.entries()) {
      if (name.startsWith("xmlns")) continue
      const own = places[index]!
      collect(found, findInKey(name, own, search), nameStart)
      const place = named !== undefined && CARRYING.test(name) ? named : own
      collect(found, findEscaped(search.field, ATTRIBUTE, value, place, search), start)
    }
    TAG_END.lastIndex = end
    const closer = TAG_END.exec(text)?.[0] ?? ""
    if (html !== undefined) html.open(tag.toLowerCase(), named)
    else if (!closer.includes("/")) open.push({ name: tag, place: named ?? element })
    if (!isHtml || tag.toLowerCase() !== "script") return end + closer.length
    SCRIPT_END.lastIndex = end
    const scriptEnd = SCRIPT_END.exec(text)?.index ?? text.length
    readRaw(end + closer.length, scriptEnd)
    return scriptEnd
  }

  for (let at = 0; ;) {
    TAG.lastIndex = at
    const match = TAG.exec(text)
    if (match === null) break
    const [opener, slash, tag] = match
    at = TAG.lastIndex
    if (opener === "<![CDATA[") {
      at = indexAfter(text, "]]>", at)
      continue
    }
    readText(match.index)
    if (tag === undefined) {
      const start = at
      at = indexAfter(text, "-->", at)
      readRaw(start, text.endsWith("-->", at) ? Math.max(start, at - 3) : at)
    } else if (slash === "") at = readTag(tag, at)
    else {
      html?.close(tag.toLowerCase())
      const depth = open.slice(-8).findLastIndex(({ name }) => name === tag)
      if (depth >= 0) {
        open.length = Math.max(0, open.length - 8) + depth
        const closed = open.at(-1)!.place.child(localName(tag))
        if (closed.hasSecretKey) collect(found, findInKey(tag, closed, search), at - tag.length)
      }
      TAG_END.lastIndex = at
      if (TAG_END.test(text)) at = TAG_END.lastIndex
    }
    done = at
  }
  readText(text.length)
  const names = withNames.flatMap(({ isPerson, ifPerson }) => (isPerson ? ifPerson! : []))
  return names.length === 0 ? found : settle(names.concat(found), text)
}
