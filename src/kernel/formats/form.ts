import { gather } from "../value/gather.ts"
import { type Member, Value } from "../value/value.ts"

/** Percent-decoding that loses nothing: undefined where the escapes are not UTF-8. */
export const percentDecoded = (text: string): string | undefined => {
  if (!text.includes("%")) return text
  try {
    return decodeURIComponent(text)
  } catch {
    return undefined
  }
}

export const formDecoded = (text: string): string | undefined => percentDecoded(text.replaceAll("+", " "))

/** A name and its value, both still encoded. */
export const splitPair = (pair: string): readonly [name: string, value: string] => {
  const equals = pair.indexOf("=")
  return equals < 0 ? [pair, ""] : [pair.slice(0, equals), pair.slice(equals + 1)]
}

// URLSearchParams would turn every byte that is not UTF-8 into one replacement character, and so hide a difference.
const memberOf = (pair: string): Member => {
  const [name, value] = splitPair(pair)
  const decoded = formDecoded(value)
  return [formDecoded(name) ?? name, decoded === undefined ? Value.leaf("opaque", value) : Value.string(decoded)]
}

const pairsOf = (text: string): Array<string> => text.split("&").filter((pair) => pair !== "")

export const formValue = (text: string): Value => {
  const pairs = pairsOf(text)
  const members = pairs.map(memberOf)
  const reread = (other: string): Value =>
    gather(pairsOf(other).map((pair, at) => (pair === pairs[at] ? members[at]! : memberOf(pair))))
  return gather(members, { reread })
}
