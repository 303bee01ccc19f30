import { type Header, OWN_HOST } from "../model/exchange.ts"
import { byCodeUnit } from "../model/text.ts"
import { type Member, objectOf, Value } from "../value/value.ts"
import { splitPair } from "./form.ts"

const listed = (value: string, separator: string): Array<string> => value.split(separator).map((item) => item.trim())

const PARAMETER = /(?:"(?:[^"\\]|\\.)*"|[^;])+/g

const plainParameter = (parameter: string): string => {
  if (!parameter.includes("=")) return parameter
  const [name, value] = splitPair(parameter)
  return `${name.toLowerCase()}=${value.replace(/^"([\w.+-]+)"$/, "$1")}`
}

/** Orders by name alone, because among repeats of one name a client takes the first. */
const byName = (a: string, b: string): number => byCodeUnit(splitPair(a)[0], splitPair(b)[0])

/** `value; name=value`, without the spacing, quoting and order that HTTP leaves to the sender. */
const withParameters = (value: string, isKept: (parameter: string) => boolean = () => true): string => {
  const [first = "", ...parameters] = (value.match(PARAMETER) ?? []).map((item) => item.trim())
  return [first, ...parameters.filter(Boolean).map(plainParameter).filter(isKept).sort(byName)].join("; ")
}

const USUAL_TYPE = /^([^;\s]*)(?:; ?charset=[\w-]+)?$/i

const contentType = (value: string): string =>
  USUAL_TYPE.exec(value)?.[1]!.toLowerCase() ??
  withParameters(value, (item) => !/^(?:charset=[^,]*$|boundary=)/.test(item)).replace(/^[^;]*/, (type) =>
    type.toLowerCase(),
  )

const links = (value: string): string =>
  value.replace(
    /\s*(<[^>]*>)([^<]*?)\s*(,\s*(?=<)|$)/g,
    (_, url: string, rest: string, comma: string) => url + withParameters(`-${rest}`).slice(1) + (comma && ", "),
  )

/** A list whose order means nothing. One that quotes may hold commas of its own, and stays as it is. */
const set = (value: string): string =>
  value.includes('"') ? value : listed(value, ",").filter(Boolean).sort(byName).join(", ")

const caseless = (value: string): string => set(value.toLowerCase())

const vary = (value: string): string =>
  listed(caseless(value), ",")
    .filter((name) => name !== "accept-encoding")
    .join(", ")

const OWN_ROOT = `http://${OWN_HOST}/`

/** Every client resolves a path against the origin that it asked. */
const location = (value: string): string =>
  value.startsWith(OWN_ROOT) && value[OWN_ROOT.length] !== "/" ? value.slice(OWN_ROOT.length - 1) : value

const SPELLINGS = new Map<string, (value: string) => string>([
  ["content-type", contentType],
  ["content-disposition", withParameters],
  ["link", links],
  ["location", location],
  ["vary", vary],
  ["allow", set],
  ["access-control-allow-methods", set],
  ["access-control-allow-headers", caseless],
  ["access-control-expose-headers", caseless],
  ["cache-control", caseless],
])

/** HTTP headers by lower-case name. Repeats are joined, which HTTP defines as meaning the same. */
export const headersValue = (headers: ReadonlyArray<Header>, isCompared: (name: string) => boolean): Value => {
  const keys: Array<string> = []
  const values: Array<string> = []
  for (const header of headers) {
    const name = header[0].toLowerCase()
    if (name === "set-cookie" || !isCompared(name)) continue
    const at = keys.indexOf(name)
    if (at >= 0) values[at] += `, ${header[1]}`
    else if (name !== "vary" || vary(header[1]) !== "") values[keys.push(name) - 1] = header[1]
  }
  return Value.object(
    keys,
    values.map((value, at) => Value.string(SPELLINGS.get(keys[at]!)?.(value) ?? value)),
  )
}

export interface SetCookie {
  readonly name: string
  readonly value: string
  readonly attributes: ReadonlyArray<string>
}

export const cookiesSetBy = (headers: ReadonlyArray<Header>): Array<SetCookie> => {
  const cookies: Array<SetCookie> = []
  for (const header of headers) {
    if (header[0].length !== 10 || header[0].toLowerCase() !== "set-cookie") continue
    const [pair, ...attributes] = listed(header[1], ";")
    const [name, value] = splitPair(pair!)
    cookies.push({ name: name.trim(), value: value.trim(), attributes: attributes.filter((item) => item !== "") })
  }
  return cookies
}

const attributeOf = (attribute: string): Member => {
  const [written, value] = splitPair(attribute)
  const name = written.trim().toLowerCase()
  if (name === "domain") return [name, Value.string(value.toLowerCase().replace(/^\./, ""))]
  return [name, Value.string(name === "samesite" ? value.toLowerCase() : value)]
}

export const cookiesValue = (cookies: ReadonlyArray<SetCookie>): Value =>
  objectOf(
    cookies.map(({ name, value, attributes }) => [
      name,
      Value.leaf("string", value, { attributes: objectOf(attributes.map(attributeOf)) }),
    ]),
  )
