import * as Json from "../../../kernel/value/json-tape.ts"
import { decodeText } from "../../traffic/text.ts"

const valueOf = (tape: Json.Tape, token: number): unknown => {
  const lead = Json.leadOf(tape, token)
  if (lead === Json.QUOTE) return Json.stringOf(tape, token)
  if (lead !== Json.OPEN_ARRAY && lead !== Json.OPEN_OBJECT) {
    const text = Json.sourceOf(tape, token)
    return text === "null" ? null : text
  }
  const inside: Array<unknown> = []
  for (let at = token + Json.STEP; at < Json.after(tape, token); at = Json.after(tape, at))
    inside.push(valueOf(tape, at))
  if (lead === Json.OPEN_ARRAY) return inside
  const members: Record<string, unknown> = Object.create(null)
  for (let at = 0; at < inside.length; at += 2) members[inside[at] as string] = inside[at + 1]
  return members
}

/** Like `JSON.parse`, but a number stays the text that it was written as. */
export const parseExact = (bytes: Buffer): { readonly value: unknown } | Json.Malformed => {
  const tape = Json.scanJson(decodeText(bytes))
  return "problem" in tape ? tape : { value: valueOf(tape, tape.root) }
}
