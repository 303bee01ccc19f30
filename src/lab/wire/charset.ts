import { isUtf8 } from "node:buffer"
import { TextDecoder } from "node:util"
import type { Format } from "../../kernel/formats/media-type.ts"
import type { Problem } from "./problem.ts"

export const CHARSET_PARAMETER = /(;\s*charset\s*=\s*)"?([^\s";]+)"?/i
const XML_DECLARATION = /^<\?xml[^>]{0,100}\sencoding\s*=\s*["']([\w.:-]+)/
const HTML_META = /<meta\s[^>]{0,200}?charset\s*=\s*["']?([\w.:-]+)/i

/** The formats in which a leading byte order mark is no content. Elsewhere it is: a spreadsheet depends on it. */
const DROPS_MARK: ReadonlySet<Format> = new Set(["json", "ndjson", "xml", "events"])

/** Text holds none of these. Bytes that do are binary, or UTF-16 that nothing declares. */
const CONTROLS = /[\0-\x08\x0e-\x19]/

const markedCharset = (bytes: Buffer): string | undefined => {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "utf-8"
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le"
  return bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : undefined
}

/** The charset that a document names inside itself. One that could be read as ASCII is not UTF-16, whatever it says. */
export const ownCharset = (bytes: Buffer, format: Format): string | undefined => {
  if (format !== "xml" && format !== "html") return undefined
  const named = (format === "xml" ? XML_DECLARATION : HTML_META).exec(bytes.toString("latin1", 0, 1024))?.[1]
  return named === undefined || /^utf-?16/i.test(named) ? undefined : named
}

/** Undefined for UTF-8, and for a label that names no charset, which clients pass over. */
const decoderOf = (charset: string): TextDecoder | undefined => {
  try {
    return /^utf-?8$/i.test(charset) ? undefined : new TextDecoder(charset, { fatal: true })
  } catch {
    return undefined
  }
}

const decode = (bytes: Buffer, charset: string): string | undefined => {
  const decoder = decoderOf(charset)
  if (decoder === undefined) return isUtf8(bytes) ? bytes.toString() : undefined
  try {
    // In one call, some releases of Node read windows-1252 as Latin-1, so the text would depend on the release.
    return decoder.decode(bytes, { stream: true }) + decoder.decode()
  } catch {
    return undefined
  }
}

/** The text that bytes spell, with nothing replaced. Undefined for bytes that are no text and do not claim to be. */
export const textOf = (bytes: Buffer, contentType: string, format: Format): string | Problem | undefined => {
  const declared = CHARSET_PARAMETER.exec(contentType)?.[2] ?? ownCharset(bytes, format)
  const text = decode(bytes, markedCharset(bytes) ?? declared ?? "utf-8")
  if (text === undefined || (format === "json" ? text.includes("\0") : CONTROLS.test(text))) {
    if (DROPS_MARK.has(format)) return { problem: "the body is not text in its charset" }
    const claimsText = declared !== undefined && /^text\//i.test(contentType)
    return claimsText && text === undefined ? { problem: "the body is not text in its charset" } : undefined
  }
  return text.charCodeAt(0) === 0xfeff && DROPS_MARK.has(format) ? text.slice(1) : text
}
