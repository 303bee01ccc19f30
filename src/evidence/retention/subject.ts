import type { Body, Header, Observation, Request, Response } from "../../kernel/model/exchange.ts"
import type { Fixture } from "../../kernel/model/fixture.ts"
import type { RawResponse, Sealed } from "../../kernel/model/raw.ts"
import { TOKENS } from "../../kernel/model/token.ts"

/** Whether a text holds one person's value. */
export type Holds = (text: string) => boolean

const ENTITIES: Readonly<Record<string, string>> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" }

const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0")

/** One character as it stands in plain text, JSON (nested too), a URL, a form and XML. */
const spellingsOf = (character: string): Array<string> => {
  const code = character.codePointAt(0)!
  const units = character.split("").map((unit) => hex(unit.charCodeAt(0), 4))
  return [
    `\\\\{0,7}${units.map((unit) => `\\u${unit}`).join("")}`,
    units.map((unit) => `\\\\{1,8}u${unit}`).join(""),
    [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join(""),
    `&#(?:0*${code}|x0*${hex(code, 1)});`,
    ...(character in ENTITIES ? [`&${ENTITIES[character]};`] : []),
    ...(character === " " ? ["\\+"] : []),
  ]
}

const patternOf = (text: string): string =>
  Array.from(text, (character) => {
    if (/[a-z\d]/i.test(character)) return character
    const cases = [character, character.toLowerCase(), character.toUpperCase()].filter((one) => [...one].length === 1)
    return `(?:${[...new Set(cases)].flatMap(spellingsOf).join("|")})`
  }).join("")

/** A card, account or phone number, which is the same however it is grouped. */
const LONG_NUMBER = /^(?:[a-z]{2}|\+)?(?:[ ().-]*\d){9,}$/i

/** An escape ends in a letter or a digit, but ends the word before the value all the same. */
const AFTER_ESCAPE = String.raw`(?<=\\[bfnrt]|\\u[\da-f]{4}|%[\da-f]{2})`

const anyToken = (tokens: ReadonlyArray<string>): Holds => {
  const wanted = new Set(tokens)
  return (text) => text.match(TOKENS)?.some((token) => wanted.has(token)) === true
}

/** Finds `subject` as a whole value in any case and escaping, and each of its `tokens`. */
export const matcherOf = (subject: string, tokens: ReadonlyArray<string>): Holds => {
  const forms = LONG_NUMBER.test(subject)
    ? [Array.from(subject.replace(/[^a-z\d]/gi, "")).join("(?:[ ().+-]|%20){0,2}")]
    : [...new Set([subject, subject.normalize("NFC"), subject.normalize("NFD")])].map(patternOf)
  // Joined to more by a dot or a dash, a short value is part of an amount or a date, and an address is someone else's.
  const joint = subject.length < 8 || subject.includes("@") ? "[._+-]?" : ""
  const plain = new RegExp(`(?:(?<![a-z\\d]${joint})|${AFTER_ESCAPE})(?:${forms.join("|")})(?!${joint}[a-z\\d])`, "i")
  // Letters and digits are never escaped, and their longest run rules most texts out cheaply.
  const runs = LONG_NUMBER.test(subject) ? [""] : subject.normalize("NFC").split(/[^a-z\d]/i)
  const hint = new RegExp(runs.sort((a, b) => b.length - a.length)[0]!, "i")
  const holdsItsToken = anyToken(tokens)
  return (text) => holdsItsToken(text) || (hint.test(text) && plain.test(text))
}

/** A bundle's own pages are full of counts and ports, so there a short number is the subject only as quoted text. */
export const pageMatcherOf = (subject: string, tokens: ReadonlyArray<string>): Holds => {
  if (!/^\d{1,7}$/.test(subject)) return matcherOf(subject, tokens)
  const holdsItsToken = anyToken(tokens)
  return (text) => holdsItsToken(text) || text.includes(`"${subject}"`)
}

const inHeaders = (holds: Holds, headers: ReadonlyArray<Header> = []): boolean =>
  headers.some(([name, value]) => holds(value) && name.toLowerCase() !== "content-length")

const inBody = (holds: Holds, body: Body | undefined): boolean => {
  switch (body?.kind) {
    case "text":
      return holds(body.text)
    case "binary":
      return holds(Buffer.from(body.base64, "base64").toString())
    case "parts":
      return body.parts.some((part) => inMessage(holds, part))
    default:
      return false
  }
}

const inMessage = (holds: Holds, message: Partial<Request | Response> = {}): boolean =>
  inHeaders(holds, message.headers) || inBody(holds, message.body)

export const inObservation = (holds: Holds, { response, effects = [] }: Observation): boolean =>
  inMessage(holds, response) ||
  effects.some(
    (effect) =>
      holds(effect.name) || holds(effect.attributes) || inMessage(holds, effect) || inMessage(holds, effect.answer),
  )

export const inFixture = (holds: Holds, { request, observed }: Fixture): boolean =>
  holds(request.path) || inMessage(holds, request) || inObservation(holds, observed)

export const inSealed = (holds: Holds, { request, answers, secrets }: Sealed): boolean => {
  const inRaw = ({ headers, body }: Omit<RawResponse, "status">): boolean =>
    inHeaders(holds, headers) || holds(body.toString())
  return holds(request.path) || [request, ...answers].some(inRaw) || [...secrets].flat().some(holds)
}
