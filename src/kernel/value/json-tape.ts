import { LIMITS } from "../model/limits.ts"

/**
 * A checked JSON text and where each of its tokens stands, with nothing converted. A token is an offset into `cells`,
 * which hold its start, its end, and the token that follows everything inside it. An object holds key, value, key, value.
 */
export interface Tape {
  readonly text: string
  readonly cells: Int32Array
  readonly root: number
  /** The texts that it was last lined up with, and how. */
  readonly aligned: Array<{ readonly other: string; readonly changed: ReadonlyArray<ChangedScalar> | undefined }>
}

/** A scalar of a tape, and where another text has a different scalar in its place. */
export interface ChangedScalar {
  readonly token: number
  readonly start: number
  readonly end: number
}

export interface Malformed {
  readonly problem: string
}

/** Cells per token. The first token inside a container, or a key's value, is this far on. */
export const STEP = 3

export const startOf = (tape: Tape, token: number): number => tape.cells[token]!
export const endOf = (tape: Tape, token: number): number => tape.cells[token + 1]!
export const after = (tape: Tape, token: number): number => tape.cells[token + 2]!
export const sourceOf = (tape: Tape, token: number): string => tape.text.slice(tape.cells[token], tape.cells[token + 1])

/** The code of a token's first character, which gives its type. */
export const leadOf = (tape: Tape, token: number): number => tape.text.charCodeAt(tape.cells[token]!)

export const QUOTE = 0x22
export const OPEN_ARRAY = 0x5b
export const OPEN_OBJECT = 0x7b
const BACKSLASH = 0x5c
const COMMA = 0x2c
const COLON = 0x3a
/** From an opening bracket or brace to its closing one. */
const CLOSER = 2

/** The value of the string that stands between `start` and `end`, quotes included. */
export const unquote = (text: string, start: number, end: number): string => {
  const inner = text.slice(start + 1, end - 1)
  return inner.includes("\\") ? (JSON.parse(text.slice(start, end)) as string) : inner
}

export const stringOf = (tape: Tape, token: number): string =>
  unquote(tape.text, tape.cells[token]!, tape.cells[token + 1]!)

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39

const digitsEnd = (text: string, from: number): number => {
  let at = from
  while (at < text.length && isDigit(text.charCodeAt(at))) at++
  return at === from ? -1 : at
}

const numberEnd = (text: string, from: number): number => {
  let at = text.charCodeAt(from) === 0x2d ? from + 1 : from
  at = text.charCodeAt(at) === 0x30 ? at + 1 : digitsEnd(text, at)
  if (at > 0 && text.charCodeAt(at) === 0x2e) at = digitsEnd(text, at + 1)
  if (at > 0 && (text.charCodeAt(at) | 0x20) === 0x65) {
    const sign = text.charCodeAt(at + 1)
    at = digitsEnd(text, sign === 0x2b || sign === 0x2d ? at + 2 : at + 1)
  }
  return at
}

const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y

const stringEnd = (text: string, from: number): number => {
  for (let at = from + 1; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code > BACKSLASH) continue
    if (code === QUOTE) return at + 1
    if (code < 0x20) return -1
    if (code === BACKSLASH) {
      ESCAPE.lastIndex = at
      if (!ESCAPE.test(text)) return -1
      at = ESCAPE.lastIndex - 1
    }
  }
  return -1
}

const ESCAPE_OR_CONTROL = /[\\\x00-\x1f]/

/** In a text with neither, a string ends at the next quote. */
const plainStringEnd = (text: string, from: number): number => text.indexOf('"', from + 1) + 1 || -1

/** Where the string, number, boolean or null that starts at `from` ends; -1 if none starts there. */
export const scalarEnd = (text: string, from: number): number => {
  switch (text.charCodeAt(from)) {
    case QUOTE:
      return stringEnd(text, from)
    case 0x74:
      return text.startsWith("true", from) ? from + 4 : -1
    case 0x66:
      return text.startsWith("false", from) ? from + 5 : -1
    case 0x6e:
      return text.startsWith("null", from) ? from + 4 : -1
    default:
      return numberEnd(text, from)
  }
}

const skipSpace = (text: string, from: number): number => {
  let at = from
  for (; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code > 0x20 || (code !== 0x20 && code !== 0x0a && code !== 0x0d && code !== 0x09)) break
  }
  return at
}

// Small tapes share a slab, because allocating a typed array costs more than scanning a small text.
const SLAB_CELLS = 1 << 16
let slab = new Int32Array(SLAB_CELLS)
let slabUsed = 0

const unexpected = (text: string, at: number): Malformed => ({
  problem: at >= text.length ? "the JSON ends early" : `the JSON is malformed at character ${at + 1}`,
})

/** Checks `text` against RFC 8259 in one pass. */
export const scanJson = (text: string): Tape | Malformed => {
  if (slabUsed + text.length > SLAB_CELLS && slabUsed > 0) {
    slab = new Int32Array(SLAB_CELLS)
    slabUsed = 0
  }
  const isPlain = !ESCAPE_OR_CONTROL.test(text)
  const root = slabUsed
  let cells = slab
  let used = root
  // The innermost open container. Until it closes, its third cell holds the one around it.
  let open = -1
  let inObject = false
  let depth = 0
  let at = skipSpace(text, 0)
  for (;;) {
    if (used + 2 * STEP > cells.length) {
      const larger = new Int32Array(cells.length * 2)
      larger.set(cells)
      cells = larger
    }
    if (inObject) {
      const end = text.charCodeAt(at) !== QUOTE ? -1 : isPlain ? plainStringEnd(text, at) : stringEnd(text, at)
      if (end < 0) return unexpected(text, at)
      cells[used] = at
      cells[used + 1] = end
      cells[used + 2] = used += STEP
      at = skipSpace(text, end)
      if (text.charCodeAt(at) !== COLON) return unexpected(text, at)
      at = skipSpace(text, at + 1)
    }
    const lead = text.charCodeAt(at)
    cells[used] = at
    if (lead === OPEN_OBJECT || lead === OPEN_ARRAY) {
      if (++depth > LIMITS.nesting) return { problem: `the JSON nests deeper than ${LIMITS.nesting} levels` }
      cells[used + 2] = open
      open = used
      used += STEP
      inObject = lead === OPEN_OBJECT
      at = skipSpace(text, at + 1)
      if (text.charCodeAt(at) !== lead + CLOSER) continue
    } else {
      const end = isPlain && lead === QUOTE ? plainStringEnd(text, at) : scalarEnd(text, at)
      if (end < 0) return unexpected(text, at)
      cells[used + 1] = end
      cells[used + 2] = used += STEP
      at = skipSpace(text, end)
    }
    while (open >= 0 && text.charCodeAt(at) === (inObject ? OPEN_OBJECT : OPEN_ARRAY) + CLOSER) {
      const outer = cells[open + 2]!
      cells[open + 1] = at + 1
      cells[open + 2] = used
      open = outer
      depth--
      inObject = open >= 0 && text.charCodeAt(cells[open]!) === OPEN_OBJECT
      at = skipSpace(text, at + 1)
    }
    if (open < 0) break
    if (text.charCodeAt(at) !== COMMA) return unexpected(text, at)
    at = skipSpace(text, at + 1)
  }
  if (at < text.length) return unexpected(text, at)
  if (cells === slab) slabUsed = used
  return { text, cells, root, aligned: [] }
}

const tapes = new WeakMap<object, Tape | Malformed>()

/** `scanJson` for a body, done once however many stages ask. */
export const tapeOf = (body: { readonly text: string }): Tape | Malformed => {
  let tape = tapes.get(body)
  if (tape === undefined) tapes.set(body, (tape = scanJson(body.text)))
  return tape
}
