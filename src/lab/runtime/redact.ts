import * as Effect from "effect/Effect"
import { stripVTControlCharacters } from "node:util"
import type { Masker } from "../../kernel/services/masker.ts"

/** Makes a program's output fit to show or keep. */
export type Redact = (output: string) => string

/** Strikes out the credentials that the program was given, then masks the rest. With no key, nothing is shown. */
export const redactor = (masker: Masker["Type"], credentials: ReadonlyArray<string>): Effect.Effect<Redact> => {
  const pieces = credentials.flatMap((value) => value.split("\n")).filter((piece) => piece !== "")
  const strike = (output: string): string =>
    pieces
      .toSorted((a, b) => b.length - a.length)
      .reduce((text, piece) => text.replaceAll(piece, "[credential]"), stripVTControlCharacters(output))
  return Effect.match(masker.forText, {
    onSuccess: (mask) => (output: string) => mask(strike(output)),
    onFailure: () => () => "(withheld: there is no key to mask it with)",
  })
}

const SEARCHED_LINES = 20
const SHOWN_LINES = 4
const SHOWN_CHARACTERS = 200

/** A sentence with the lines that say why a program failed: from the first error near its end, or else its last. */
export const lastWords = (redacted: string): string => {
  const lines = redacted
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => /\w/.test(line) && !/^(at|from) \S*.*:\d+/.test(line))
    .slice(-SEARCHED_LINES)
  const named = lines.findIndex((line) => /error\b|exception\b|fatal|panic/i.test(line))
  const shown = lines.slice(named === -1 ? -SHOWN_LINES : named).slice(0, SHOWN_LINES)
  return shown.length === 0 ? "" : ` It said: ${shown.map((line) => line.slice(0, SHOWN_CHARACTERS)).join(" | ")}`
}

export const quoted = (
  masker: Masker["Type"],
  credentials: ReadonlyArray<string>,
  output: string,
): Effect.Effect<string> => Effect.map(redactor(masker, credentials), (redact) => lastWords(redact(output)))
