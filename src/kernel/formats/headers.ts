import { type Header, OWN_HOST } from "../model/exchange.ts"
import { type Member, objectOf, Value } from "../value/value.ts"
import { splitPair } from "./form.ts"

const listed = (value: string, separator: string): Array<string> => value.split(separator).map((item) => item.trim())

const contentType = (value: string): string => {
  if (!value.includes(";")) return value.toLowerCase()
  const [type, ...parameters] = listed(value, ";")
  return [type!.toLowerCase(), ...parameters.filter((item) => !/^(?:charset=|boundary=|$)/i.test(item)).sort()].join(
    "; ",
  )
}

const vary = (value: string): string =>
  listed(value.toLowerCase(), ",")
    .filter((name) => name !== "accept-encoding")
    .join(", ")

const OWN_ROOT = `http://${OWN_HOST}/`

/** Every client resolves a path against the origin that it asked. */
const location = (value: string): string =>
  value.startsWith(OWN_ROOT) && value[OWN_ROOT.length] !== "/" ? value.slice(OWN_ROOT.length - 1) : value

const SPELLINGS = new Map([
  ["content-type", contentType],
  ["vary", vary],
  ["location", location],
])

/** HTTP headers by lower-case name. Repeats are joined, which HTTP defines as meaning the same. */
export const headersValue = (headers: ReadonlyArray<Header>, isCompared: (name: string) => boolean): Value => {
  const keys: Array<string> = []
  const values: Array<string> = []
  for (const header of headers) {
    const name = header[0].toLowerCase()
    if (name === "set-cookie" || !isCompared(name)) continue
    const value = SPELLINGS.get(name)?.(header[1]) ?? header[1]
    if (name === "vary" && value === "") continue
    const at = keys.indexOf(name)
    if (at >= 0) values[at] += `, ${value}`
    else values[keys.push(name) - 1] = value
  }
  return Value.object(keys, values.map(Value.string))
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
  return [name, Value.string(name === "samesite" || name === "domain" ? value.toLowerCase() : value)]
}

export const cookiesValue = (cookies: ReadonlyArray<SetCookie>): Value =>
  objectOf(
    cookies.map(({ name, value, attributes }) => [
      name,
      Value.leaf("string", value, { attributes: objectOf(attributes.map(attributeOf)) }),
    ]),
  )
