import { createHmac, hash } from "node:crypto"
import { detached } from "../../kernel/model/text.ts"
import { canonicalNumber } from "../../kernel/value/decimal.ts"
import type { MaskKey } from "./key.ts"

/** Turns values into tokens. A token depends on the key and the value, and on nothing else. */
export interface Mint {
  readonly text: (value: string) => string
  /** `source` is a JSON number, however it is spelled. */
  readonly number: (source: string) => string
  readonly digest: (bytes: Buffer) => string
}

/** A token's label is a reading aid. It goes by the value's shape, because the field would give one value two tokens. */
const SHAPES = /^(?:([^\s@]+@[^\s@]+)|([2-6](?:[ -]?\d){13,15})|([A-Z]{2}\d\d[A-Z\d ]{11,38})|(\+[\d ()-]{7,20}))$/
const LABELS = ["email", "card", "iban", "phone"]

const labelOf = (value: string): string => {
  const groups = value.length > 320 ? null : SHAPES.exec(value)
  return groups === null ? "value" : LABELS[groups.indexOf(value, 1) - 1]!
}

/** `count` characters of an alphabet, one from each byte. */
const spell = (digest: string, count: number, first: number, size: number): string => {
  const codes: Array<number> = []
  for (let at = 0; at < count; at++) codes.push(first + (digest.charCodeAt(at) % size))
  return String.fromCharCode(...codes)
}

const REMEMBERED = 16_384
const LONGEST_REMEMBERED = 1024

const remembering = (make: (value: string) => string): ((value: string) => string) => {
  const tokens = new Map<string, string>()
  return (value) => {
    if (value.length > LONGEST_REMEMBERED) return make(value)
    let token = tokens.get(value)
    if (token === undefined) {
      if (tokens.size >= REMEMBERED) tokens.clear()
      tokens.set(detached(value), (token = make(value)))
    }
    return token
  }
}

export const makeMint = (key: MaskKey): Mint => {
  const prefix = key.tokens.export().toString("hex")
  // A key in front makes SHA-3 a MAC, at a third of the cost of Node's HMAC. As JSON, lone surrogates stay apart.
  const mac = (type: string, value: string): string => hash("sha3-256", prefix + type + JSON.stringify(value), "binary")
  return {
    text: remembering((value) => `masked_${labelOf(value)}_${spell(mac("text", value), 20, 0x61, 26)}`),
    number: remembering((source) => `7${spell(mac("number", canonicalNumber(source)), 23, 0x30, 10)}e-777`),
    digest: (bytes) => `hmac-sha256:${createHmac("sha256", key.digests).update(bytes).digest("hex")}`,
  }
}
