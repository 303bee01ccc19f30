import { isToken } from "../../../kernel/model/token.ts"
import { isDistinctive } from "../known.ts"
import type { Place } from "../place.ts"
import { detect } from "../rules/detect.ts"
import type { Rule } from "../rules/rule.ts"
import { collect, type Finding, type Findings, NONE, type Search } from "./finding.ts"
import { findInKey, findValues } from "./values.ts"

/** Masking keeps a value's type, and these are all that their types can hold. */
const EMPTY: ReadonlySet<string> = new Set(["", "true", "false", "null"])

/** Where a value is repeated, a detector may take a piece out of it first. These are the pieces that it would leave. */
const undetected = (value: string): Array<string> | undefined => {
  const [taken] = detect(value)
  if (taken === undefined) return undefined
  const pieces = [value.slice(0, taken.start), value.slice(taken.start + taken.value.length)]
  return pieces.map((piece) => piece.replace(/^[\s,;>]+/, "").replace(/[\s,;<]{1,4}$/, "")).filter(isDistinctive)
}

/** The text as one secret, without the white space around it. */
export const findWhole = (text: string, place: Place, { kind, doubtful }: Rule): Findings => {
  const value = text.trim()
  if ((value.length < 6 && EMPTY.has(value)) || isToken(value)) return NONE
  const start = value.length === text.length ? 0 : text.indexOf(value)
  const inner = kind === "address" || kind === "name" ? undetected(value) : undefined
  return [{ start, end: start + value.length, value, kind, doubtful: doubtful === true, place, inner }]
}

const SCHEME = /^\s*[A-Za-z][\w-]{0,31} +(?:token=("?)(?=[^\s",]+\1$))?(?=\S)/

/** An Authorization value. Its scheme stays readable. */
export const findAuthorization = (text: string, place: Place, rule: Rule): Findings => {
  const [scheme = "", quote = ""] = SCHEME.exec(text) ?? []
  const found: Array<Finding> = []
  collect(found, findWhole(text.slice(scheme.length, text.length - quote.length), place, rule), scheme.length)
  if (found.length === 0 || !/^\s*basic /i.test(scheme)) return found
  const [user = "", ...password] = Buffer.from(found[0]!.value, "base64").toString().split(":")
  return [{ ...found[0]!, inner: [user, password.join(":")].filter(isDistinctive) }]
}

/** A Cookie or Set-Cookie value. Names and attributes stay readable. A cookie's value has no escapes. */
export const findCookies = (text: string, place: Place, search: Search, rule: Rule): Findings => {
  const message = place.parent?.name === "headers" ? place.parent.parent : undefined
  const jar = message?.child("cookies") ?? place
  const found: Array<Finding> = []
  let at = 0
  for (const pair of text.split(";")) {
    const equals = pair.indexOf("=")
    if (at > 0 && rule.syntax === "set-cookie") collect(found, findValues(pair, jar, search), at)
    else if (equals < 0) collect(found, findWhole(pair, jar, rule), at)
    else {
      const name = pair.slice(0, equals).trim()
      const cookie = jar.child(name)
      const quote = pair[equals + 1] === '"' && pair.length > equals + 2 && pair.endsWith('"') ? 1 : 0
      collect(found, findInKey(name, cookie, search), at + pair.indexOf(name))
      const value = pair.slice(equals + 1 + quote, pair.length - quote)
      if (!cookie.isExempt) collect(found, findWhole(value, cookie, rule), at + equals + 1 + quote)
    }
    at += pair.length + 1
  }
  return found
}
