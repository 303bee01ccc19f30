import { firstMismatch } from "../model/text.ts"
import {
  after,
  type ChangedScalar,
  endOf,
  leadOf,
  OPEN_ARRAY,
  OPEN_OBJECT,
  scalarEnd,
  startOf,
  STEP,
  type Tape,
} from "./json-tape.ts"
import { Value } from "./value.ts"

type Alignment = ReadonlyArray<ChangedScalar> | undefined

const NEAR = 24
const COLON_AHEAD = /\s*:/y

/** The last token that starts at or before `offset`. */
const tokenAt = (tape: Tape, offset: number): number => {
  let low = 0
  let high = (after(tape, tape.root) - tape.root) / STEP - 1
  while (low < high) {
    const middle = (low + high + 1) >>> 1
    if (startOf(tape, tape.root + middle * STEP) <= offset) low = middle
    else high = middle - 1
  }
  return tape.root + low * STEP
}

const changedScalars = (tape: Tape, other: string): Alignment => {
  const { text } = tape
  const changed: Array<ChangedScalar> = []
  let shift = 0
  for (let at = 0; ;) {
    const from = at
    // Changes come in clusters, and looking a little way ahead is quicker than setting out on a long search.
    while (at < from + NEAR && at < text.length && text.charCodeAt(at) === other.charCodeAt(at + shift)) at++
    if (at === from + NEAR) at = firstMismatch(text, other, at, shift)
    if (at === text.length && at + shift === other.length) return changed
    const token = tokenAt(tape, at)
    const lead = leadOf(tape, token)
    if (lead === OPEN_OBJECT || lead === OPEN_ARRAY || startOf(tape, token) < from) return undefined
    COLON_AHEAD.lastIndex = endOf(tape, token)
    if (at < startOf(tape, token) || at > endOf(tape, token) || COLON_AHEAD.test(text)) return undefined
    const start = startOf(tape, token) + shift
    const end = scalarEnd(other, start)
    if (end < 0) return undefined
    changed.push({ token, start, end })
    at = endOf(tape, token)
    shift = end - at
  }
}

/** One for each side. */
const REMEMBERED = 2

/**
 * The scalar values in which `other` differs from the tape's text, provided that every other character is the same.
 * This finds where two texts differ without parsing the second. It says nothing about whether they are equal.
 */
export const alignJson = (tape: Tape, other: string): Alignment => {
  // Masking, comparing and storing an answer each ask.
  for (const known of tape.aligned) if (known.other === other) return known.changed
  const changed = changedScalars(tape, other)
  if (tape.aligned.push({ other, changed }) > REMEMBERED) tape.aligned.shift()
  return changed
}

/**
 * Reads `other` as `like` with the scalars that differ put in, so that the two share all the rest and `other` needs no
 * parsing. Undefined unless `like` is a whole JSON text that `other` lines up with.
 */
export const readLike = (like: Value, other: string): Value | undefined => {
  const { tape } = like
  const changed = tape && alignJson(tape, other)
  if (tape === undefined || changed === undefined) return undefined
  let next = 0
  let shift = 0
  const patched = (value: Value, token: number): Value => {
    if (changed[next]!.token === token) {
      const { start, end } = changed[next++]!
      shift = end - endOf(tape, token)
      return Value.ofScalar(other, start, end)
    }
    const start = startOf(tape, token) + shift
    const keyCells = value.type === "object" ? STEP : 0
    const children = value.children.slice()
    const end = after(tape, token)
    for (let at = 0, child = token + STEP + keyCells; next < changed.length && changed[next]!.token < end; at++) {
      if (changed[next]!.token < after(tape, child)) children[at] = patched(children[at]!, child)
      child = after(tape, child) + keyCells
    }
    return value.withChildren(children, other.slice(start, endOf(tape, token) + shift))
  }
  return changed.length === 0 ? like : patched(like, tape.root)
}
