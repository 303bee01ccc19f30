import type { Observation, Part, SideEffect } from "../../kernel/model/exchange.ts"
import type { Secrets } from "../../kernel/model/raw.ts"
import { TOKEN_PATTERN } from "../../kernel/model/token.ts"
import { bare } from "./find/escapes.ts"
import { isDistinctive } from "./known.ts"
import type { Mint } from "./tokens.ts"

// A rewrite may drop, rename or change the field that gave a secret away, and still repeat the secret elsewhere. The
// recording has only its token. So whatever stands between the same characters as that token is tried against it.

const TOKENS = new RegExp(`(${TOKEN_PATTERN})`)
/** A few characters, and none past the edge of a value, which a rewrite may spell differently. */
const BEFORE = /(?:[">][^"<>\n]{0,2}|[^"<>\n]{0,3})$/
const AFTER = /^(?:[^"<>\n]{0,2}["<]|[^"<>\n]{0,3})/
const LONGEST = 200
const MOST_CONTEXTS = 64
const TRIES = 2000

const textsOf = ({ headers = [], body }: Partial<Part>): Array<string> => [
  ...headers.map(([, value]) => value),
  ...(body?.kind === "text" ? [body.text] : body?.kind === "parts" ? body.parts.flatMap(textsOf) : []),
]

const textsOfEffect = (effect: SideEffect): Array<string> => [effect.attributes, ...textsOf(effect)]

/** Each stretch of `text` between `before` and `after`. An empty one stands for the edge of a line. */
function* between(text: string, before: string, after: string): Generator<string> {
  const [opener, closer] = [before || "\n", after || "\n"]
  for (let at = text.indexOf(opener); at >= 0; at = text.indexOf(opener, at + 1)) {
    const rest = text.slice(at + opener.length, at + opener.length + LONGEST)
    for (let end = rest.indexOf(closer); end >= 0; end = rest.indexOf(closer, end + 1)) {
      yield rest.slice(0, end)
      if (/["<\n]/.test(closer)) break
    }
  }
}

const WORDS = /[\p{L}\p{N}](?:[^\s"'`<>()[\]{},;:=]{0,200}[\p{L}\p{N}])?/gu

/** Each run of up to four words. */
function* phrases(text: string): Generator<string> {
  let starts: Array<number> = []
  for (const { 0: word, index } of text.matchAll(WORDS)) {
    starts = [...starts.slice(-3), index]
    for (const start of starts) yield text.slice(start, index + word.length)
  }
}

/**
 * The values in `left` that `recorded` holds as a token, of those tokens that no map of `found` has. An error page
 * shares no text with the recording, so where the status `differs` every phrase is tried.
 */
export const recoverSecrets = (
  recorded: Observation,
  left: ReadonlyArray<string>,
  found: ReadonlyArray<Secrets>,
  mint: Mint,
  differs: boolean,
): Array<string> => {
  const lost = new Set<string>()
  const contexts = new Map<string, readonly [before: string, after: string]>()
  for (const text of [...textsOf(recorded.response), ...(recorded.effects ?? []).flatMap(textsOfEffect)]) {
    if (!text.includes("masked_")) continue
    const pieces = text.split(TOKENS)
    for (let at = 1; at < pieces.length; at += 2) {
      const token = pieces[at]!
      if (found.some((secrets) => secrets.has(token))) continue
      const before = BEFORE.exec(bare(pieces[at - 1]!.slice(-24)))![0]
      const after = AFTER.exec(bare(pieces[at + 1]!.slice(0, 24)))![0]
      lost.add(token)
      if (contexts.size < MOST_CONTEXTS) contexts.set(`${before}\n${after}`, [before, after])
    }
  }
  if (lost.size === 0) return []
  const text = `\n${left.map(bare).join("\n")}\n`
  const recovered: Array<string> = []
  const guesses = [...contexts.values()].map(([before, after]) => between(text, before, after))
  let tries = differs ? 10 * TRIES : TRIES
  for (const values of differs ? [...guesses, phrases(text)] : guesses) {
    for (const value of values) {
      if (!isDistinctive(value)) continue
      if (lost.delete(mint.text(value))) recovered.push(value)
      if (--tries === 0 || lost.size === 0) return recovered
    }
  }
  return recovered
}
