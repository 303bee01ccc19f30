import { firstMismatch } from "../model/text.ts"
import {
  after,
  endOf,
  leadOf,
  type Malformed,
  OPEN_ARRAY,
  OPEN_OBJECT,
  scalarEnd,
  scanJson,
  startOf,
  STEP,
  type Tape,
} from "./json-tape.ts"

/** A scalar of one text, and where the other text has a different scalar in its place. */
export interface ChangedScalar {
  readonly token: number
  readonly start: number
  readonly end: number
}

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

/**
 * The scalar values in which `other` differs from the tape's text, provided that every other character is the same.
 * This finds where two texts differ without parsing the second. It says nothing about whether they are equal.
 */
export const alignJson = (tape: Tape, other: string): Array<ChangedScalar> | undefined => {
  const { text } = tape
  const changed: Array<ChangedScalar> = []
  let shift = 0
  for (let at = 0; ;) {
    const from = at
    at = firstMismatch(text, other, at, shift)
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

/** `scanJson`, for a text that may be another's with scalars of the same lengths, in which case their tokens coincide. */
export const scanLike = (tape: Tape, text: string): Tape | Malformed => {
  const changed = text.length === tape.text.length ? alignJson(tape, text) : undefined
  const coincides = changed?.every(({ token, end }) => end === endOf(tape, token))
  return coincides ? { text, cells: tape.cells, root: tape.root } : scanJson(text)
}
