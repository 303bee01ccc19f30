import { holdsToken, TOKENS } from "../../kernel/model/token.ts"
import { ANY, relocate, unescaped } from "./find/escapes.ts"

/** An escape that may stand for one of a token's characters. Hardly any encoder writes one. */
const NEEDLESS_ESCAPE = /(?:\\u00|%)(?:2[dD]|3\d|5[fF]|6[1-9a-fA-F]|7[\daA])|&(?:#|lowbar|UnderBar)/

const apart = (token: string): string => token.replace("masked_", "literal_").replace("e-777", "e-888")

/**
 * Raw text, with whatever has a token's shape given another. Masking leaves tokens alone, so a candidate that served
 * the text of a fixture would otherwise match the recording.
 */
export const withoutTokens = (raw: string): string => {
  // A search is as quick as its first character is rare.
  const text = raw.includes("ked_") || raw.includes("-777") ? raw.replace(TOKENS, apart) : raw
  const mayBeEscaped = (text.includes("\\") || text.includes("%") || text.includes("&")) && NEEDLESS_ESCAPE.test(text)
  const decoded = mayBeEscaped ? unescaped(text, ANY) : ""
  if (!mayBeEscaped || !holdsToken(decoded)) return text
  const found = [...decoded.matchAll(TOKENS)].map(({ 0: value, index }) => ({
    start: index,
    end: index + value.length,
    value,
  }))
  let changed = ""
  let done = 0
  for (const { start, end, value } of relocate(found, text, ANY)) {
    changed += text.slice(done, start) + apart(value)
    done = end
  }
  return changed + text.slice(done)
}
