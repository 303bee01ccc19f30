import { formatOf } from "../../kernel/formats/media-type.ts"
import { type Body, type Header, headerOf, mediaTypeOf } from "../../kernel/model/exchange.ts"
import { NO_BYTES } from "../../kernel/model/raw.ts"
import { CHARSET_PARAMETER, ownCharset } from "./charset.ts"
import { isContentEncoding } from "./content-encoding.ts"
import { transferEncodingOf } from "./decode.ts"
import { joinParts, type RawPart } from "./multipart.ts"

export interface Encoded extends RawPart {
  /** False when a digest stands for any of the bytes. */
  readonly complete: boolean
}

/** The headers, naming UTF-8 wherever they or the document name a charset that would read these bytes otherwise. */
const namingUtf8 = (headers: ReadonlyArray<Header>, text: string, bytes: Buffer): ReadonlyArray<Header> => {
  const contentType = headerOf(headers, "content-type") ?? ""
  const named = CHARSET_PARAMETER.exec(contentType)?.[2] ?? ownCharset(bytes, formatOf(mediaTypeOf(headers)))
  if (named === undefined || /^utf-?8$/i.test(named)) return headers
  if (bytes.length === text.length && !/^(?:utf|ucs|unicode)/i.test(named)) return headers
  const corrected = `${contentType.replace(CHARSET_PARAMETER, "")}; charset=utf-8`
  return headers.map((header) => (header[0].toLowerCase() === "content-type" ? [header[0], corrected] : header))
}

const encodePart = (headers: ReadonlyArray<Header>, body: Body): Encoded => {
  const part = encodeBody(headers, body)
  return transferEncodingOf(headers) === "base64" ? { ...part, body: Buffer.from(part.body.toString("base64")) } : part
}

/** Bytes that decode to `body`, in UTF-8 and uncompressed, and the headers that describe them. */
export const encodeBody = (declared: ReadonlyArray<Header>, body: Body): Encoded => {
  if (body.kind === "digest") return { headers: declared, body: NO_BYTES, complete: false }
  if (body.kind === "text" && body.text === "") return { headers: declared, body: NO_BYTES, complete: true }
  const headers = declared.some(isContentEncoding) ? declared.filter((header) => !isContentEncoding(header)) : declared
  switch (body.kind) {
    case "binary":
      return { headers, body: Buffer.from(body.base64, "base64"), complete: true }
    case "text": {
      const bytes = Buffer.from(body.text)
      return { headers: namingUtf8(headers, body.text, bytes), body: bytes, complete: true }
    }
    case "parts": {
      const parts = body.parts.map((part) => encodePart(part.headers, part.body))
      const complete = parts.every((part) => part.complete)
      return { headers, body: joinParts(headerOf(headers, "content-type") ?? "", parts), complete }
    }
  }
}
