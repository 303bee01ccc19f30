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

/** Where a string ends, from anywhere inside it that is not within an escape. */
const stringEnd = (text: string, from: number): number => {
  for (let at = from; at < text.length; at++) {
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

/** Where the string, number, boolean or null that starts at `from` ends; -1 if none starts there. */
export const scalarEnd = (text: string, from: number): number => {
  switch (text.charCodeAt(from)) {
    case QUOTE:
      return stringEnd(text, from + 1)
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

// Reading a typed array is twice as quick as reading a string, so a text is first copied into one, with a 0 after it.
const SCRATCH = Buffer.alloc(1 << 17)
const SCRATCH_UNITS = new Uint16Array(SCRATCH.buffer)

const unitsOf = (text: string): Uint16Array => {
  const isSmall = text.length < SCRATCH_UNITS.length
  const units = isSmall ? SCRATCH_UNITS : new Uint16Array(text.length + 1)
  ;(isSmall ? SCRATCH : Buffer.from(units.buffer)).write(text, "utf16le")
  units[text.length] = 0
  return units
}

const skipSpace = (units: Uint16Array, from: number): number => {
  let at = from
  for (let code = units[at]!; code <= 0x20 && (code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09);)
    code = units[++at]!
  return at
}

/** 1 for what stands for itself in a string. */
const PLAIN = new Uint8Array(1 << 16).fill(1, 0x20).with(QUOTE, 0).with(BACKSLASH, 0)

const quotedEnd = (text: string, units: Uint16Array, from: number): number => {
  let at = from + 1
  while (PLAIN[units[at]!] === 1) at++
  return units[at] === QUOTE ? at + 1 : stringEnd(text, at)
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
  const units = unitsOf(text)
  const root = slabUsed
  let cells = slab
  let used = root
  // The innermost open container. Until it closes, its third cell holds the one around it.
  let open = -1
  let inObject = false
  let depth = 0
  let at = skipSpace(units, 0)
  for (;;) {
    if (used + 2 * STEP > cells.length) {
      const larger = new Int32Array(cells.length * 2)
      larger.set(cells)
      cells = larger
    }
    if (inObject) {
      const end = units[at] !== QUOTE ? -1 : quotedEnd(text, units, at)
      if (end < 0) return unexpected(text, at)
      cells[used] = at
      cells[used + 1] = end
      cells[used + 2] = used += STEP
      at = skipSpace(units, end)
      if (units[at] !== COLON) return unexpected(text, at)
      at = skipSpace(units, at + 1)
    }
    const lead = units[at]!
    cells[used] = at
    if (lead === OPEN_OBJECT || lead === OPEN_ARRAY) {
      if (++depth > LIMITS.nesting) return { problem: `the JSON nests deeper than ${LIMITS.nesting} levels` }
      cells[used + 2] = open
      open = used
      used += STEP
      inObject = lead === OPEN_OBJECT
      at = skipSpace(units, at + 1)
      if (units[at] !== lead + CLOSER) continue
    } else {
      const end = lead === QUOTE ? quotedEnd(text, units, at) : scalarEnd(text, at)
      if (end < 0) return unexpected(text, at)
      cells[used + 1] = end
      cells[used + 2] = used += STEP
      at = skipSpace(units, end)
    }
    while (open >= 0 && units[at] === (inObject ? OPEN_OBJECT : OPEN_ARRAY) + CLOSER) {
      const outer = cells[open + 2]!
      cells[open + 1] = at + 1
      cells[open + 2] = used
      open = outer
      depth--
      inObject = open >= 0 && units[cells[open]!] === OPEN_OBJECT
      at = skipSpace(units, at + 1)
    }
    if (open < 0) break
    if (units[at] !== COMMA) return unexpected(text, at)
    at = skipSpace(units, at + 1)
  }
  if (at < text.length) return unexpected(text, at)
  if (cells === slab) slabUsed = used
  return { text, cells, root, aligned: [] }
}

/** A constructor that gives back its argument, so that a subclass's private field is put on that object. */
class Itself {
  constructor(object: object) {
    return object
  }
}

/** Nothing that copies, compares or stores a body sees this field. A WeakMap would add a fifth to a comparison's time. */
class Scanned extends Itself {
  readonly #tape: Tape | Malformed

  private constructor(body: { readonly text: string }) {
    super(body)
    this.#tape = scanJson(body.text)
  }

  static tapeOf(body: { readonly text: string }): Tape | Malformed {
    return (#tape in body ? body : new Scanned(body)).#tape
  }
}

/** `scanJson` for a body, done once however many stages ask. */
export const tapeOf = (body: { readonly text: string }): Tape | Malformed => Scanned.tapeOf(body)
