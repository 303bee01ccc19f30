import { LONG_ID } from "../compare/renaming.ts"
import { formDecoded, percentDecoded, splitPair } from "../formats/form.ts"
import { formatOf } from "../formats/media-type.ts"
import { type Header, mediaTypeOf } from "../model/exchange.ts"
import type { RawRequest } from "../model/raw.ts"
import { withoutQuery } from "../rules/scope.ts"
import { after, endOf, scanJson, startOf, STEP, type Tape } from "../value/json-tape.ts"
import { isScalar, Value } from "../value/value.ts"

/** Where in a request a value stands. A path segment is named by the one before it. */
export type Place =
  { readonly in: "text" | "validator" } | { readonly in: "path" | "field" | "cookie"; readonly name: string }

/** The response headers that a conditional request quotes. */
export const VALIDATORS = ["etag", "last-modified"] as const

/** Gives what to put in a value's place, or undefined to leave it. */
export type Replace = (value: string, place: Place) => string | undefined

const TEXT: Place = { in: "text" }
const VALIDATOR: Place = { in: "validator" }

/** A short value could match by chance, so it goes only into path segments and fields that an `id` rule names. */
export const idFits = (value: string, place: Place, isIdName: (name: string) => boolean): boolean =>
  value.length >= LONG_ID || place.in === "path" || (place.in === "field" && isIdName(place.name))

const WORD = /[\w-]{8,}/g
/** What stands between quotes, brackets or list separators, which keeps base64 and JWTs whole. */
const ITEM = /[^\s"',;()<>|]{8,}/g

const inWords = (text: string, replace: Replace): string =>
  text.replace(WORD, (word) => (word === text ? word : (replace(word, TEXT) ?? word)))

/** The whole text, or else each long item in it, or else each long word in that. */
const inText = (text: string, place: Place, replace: Replace): string | undefined => {
  const whole = replace(text, place)
  if (whole !== undefined || text.length <= LONG_ID) return whole
  const items = text.replace(
    ITEM,
    (item) => (item === text ? undefined : replace(item, TEXT)) ?? inWords(item, replace),
  )
  return items === text ? undefined : items
}

const inPairs = (pairs: string, replace: Replace): string =>
  pairs.replace(/[^&]+/g, (pair) => {
    const [name, value] = splitPair(pair)
    const key = /([^[\]]*)\]*$/.exec((formDecoded(name) ?? name).replace(/\[\]$/, ""))![1]!
    const replaced = value === "" ? undefined : inText(formDecoded(value) ?? value, { in: "field", name: key }, replace)
    return replaced === undefined ? pair : `${name}=${encodeURIComponent(replaced)}`
  })

/** A segment holds ids beside other things in `7.json`, `7:cancel`, `Orders(7)` and `home;jsessionid=…`. */
const PIECE = /[^;=:,()']+/g

const inPiece = (piece: string, place: Place, replace: Replace): string | undefined => {
  const decoded = percentDecoded(piece) ?? piece
  const dot = decoded.lastIndexOf(".")
  const stem = dot > 0 ? replace(decoded.slice(0, dot), place)?.concat(decoded.slice(dot)) : undefined
  const replaced = stem ?? inText(decoded, place, replace)
  return replaced && encodeURIComponent(replaced)
}

const inSegment = (segment: string, place: Place, replace: Replace): string => {
  if (!/[;=:,()']/.test(segment)) return inPiece(segment, place, replace) ?? segment
  const whole = replace(percentDecoded(segment) ?? segment, place)
  return whole === undefined
    ? segment.replace(PIECE, (piece) => inPiece(piece, place, replace) ?? piece)
    : encodeURIComponent(whole).replaceAll("%3A", ":")
}

const inPath = (path: string, replace: Replace): string => {
  const route = withoutQuery(path)
  const segments = route
    .split("/")
    .map((segment, at, all) => segment && inSegment(segment, { in: "path", name: all[at - 1] ?? "" }, replace))
    .join("/")
  return route === path ? segments : `${segments}?${inPairs(path.slice(route.length + 1), replace)}`
}

/** These describe the client, and are most of a browser's request. */
const NEVER_CARRIED = /^(?:accept|user-agent$|content-|sec-|cache-control$)/i

const CONDITION = /^if-(?:none-match|match|range|(?:un)?modified-since)$/

const inCookie = (name: string, text: string, replace: Replace): string | undefined => {
  const place: Place = { in: "cookie", name }
  const decoded = percentDecoded(text) ?? text
  const own = replace(text, place)
  const unescaped = own === undefined && decoded !== text ? replace(decoded, place) : undefined
  return own ?? (unescaped && encodeURIComponent(unescaped))
}

const inHeader = (header: Header, replace: Replace): Header => {
  const [name, value] = header
  if (NEVER_CARRIED.test(name)) return header
  const lower = name.toLowerCase()
  if (lower === "cookie") {
    const cookie = (_: string, key: string, text: string): string => `${key}=${inCookie(key, text, replace) ?? text}`
    return [name, value.replace(/([^=;\s]+)=([^;]*)/g, cookie)]
  }
  const validator = CONDITION.test(lower) ? replace(value, VALIDATOR) : undefined
  if (validator !== undefined) return [name, validator]
  const [, scheme = "", rest = ""] = /^([A-Za-z]+ )?(.*)$/s.exec(value)!
  const replaced = inText(rest, { in: "field", name: lower }, replace)
  return replaced === undefined ? header : [name, scheme + replaced]
}

const inJson = (tape: Tape, replace: Replace): string => {
  let output = ""
  let copied = 0
  const put = (token: number, source: string): void => {
    output += tape.text.slice(copied, startOf(tape, token)) + source
    copied = endOf(tape, token)
  }
  const visit = (value: Value, token: number, name: string): void => {
    const replaced = isScalar(value) ? inText(value.text, { in: "field", name }, replace) : undefined
    if (replaced !== undefined)
      put(token, value.type === "number" && /^-?\d+$/.test(replaced) ? replaced : JSON.stringify(replaced))
    let next = token + STEP
    for (const [at, child] of value.children.entries()) {
      const key = value.keys[at]
      const renamed = key !== undefined && key.length >= LONG_ID ? replace(key, TEXT) : undefined
      if (renamed !== undefined) put(next, JSON.stringify(renamed))
      if (key !== undefined) next += STEP
      visit(child, next, key ?? name)
      next = after(tape, next)
    }
  }
  visit(Value.ofTape(tape), tape.root, "")
  return output + tape.text.slice(copied)
}

/** The text of an XML element, the value of an attribute, or that of a multipart field. */
const NAMED_VALUE =
  /(?<=<(?:[\w.-]+:)?([\w.-]+)(?:\s[^<>]{0,500})?>|\sname="([^"]+)"(?:\r\n[^\r\n]+){0,4}\r\n\r\n|\s([\w.-]+)=")[^<>"\r\n]+/g

const inBody = ({ headers, body }: RawRequest, replace: Replace): Buffer => {
  if (body.length === 0) return body
  const text = body.toString("latin1")
  const format = formatOf(mediaTypeOf(headers))
  const tape = scanJson(text)
  const named = (value: string, ...names: Array<unknown>): string =>
    replace(value, { in: "field", name: String(names.slice(0, 3).find(Boolean)) }) ?? value
  const changed =
    "root" in tape
      ? inJson(tape, replace)
      : format === "form"
        ? inPairs(text, replace)
        : text.replace(NAMED_VALUE, named).replace(WORD, (word) => replace(word, TEXT) ?? word)
  return changed === text ? body : Buffer.from(changed, "latin1")
}

/** Offers each value of a request to `replace`. What is not replaced keeps its bytes. */
export const carryInto = (request: RawRequest, replace: Replace): RawRequest => ({
  method: request.method,
  path: inPath(request.path, replace),
  headers: request.headers.map((header) => inHeader(header, replace)),
  body: inBody(request, replace),
})
