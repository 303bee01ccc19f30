import { formatOf } from "../../kernel/formats/media-type.ts"
import { type Body, type Header, headerOf, mediaTypeOf, NO_BODY } from "../../kernel/model/exchange.ts"
import { inMebibytes, LIMITS } from "../../kernel/model/limits.ts"
import { textOf } from "./charset.ts"
import { expand } from "./content-encoding.ts"
import { splitParts } from "./multipart.ts"
import { isProblem, type Problem } from "./problem.ts"

export interface Decoding {
  /** A keyed digest, so that short or guessable bytes cannot be found from it. */
  readonly digest: (bytes: Buffer) => string
  /** Whether bytes that cannot be inspected are kept beside their digest. */
  readonly keepsBinary: boolean
  /** Applied to each decoded text. */
  readonly rewrite: (text: string) => string
}

/** These hide their content even when their bytes happen to be valid text. */
const OPAQUE = /^(?:image|audio|video|font)\/|[/+.-](?:pdf|rtf|zip|gzip|tar|protobuf|grpc|msgpack|cbor|avro|thrift)\b/

const DEEPEST_MULTIPART = 8

const opaque = (bytes: Buffer, { digest, keepsBinary }: Decoding, why?: Problem): Body =>
  keepsBinary && why === undefined
    ? { kind: "binary", digest: digest(bytes), base64: bytes.toString("base64") }
    : { kind: "digest", digest: digest(bytes), size: bytes.length, ...why }

export const transferEncodingOf = (headers: ReadonlyArray<Header>): string | undefined =>
  headerOf(headers, "content-transfer-encoding")?.trim().toLowerCase()

const decodePart = (headers: ReadonlyArray<Header>, bytes: Buffer, decoding: Decoding, depth: number): Body => {
  switch (transferEncodingOf(headers)) {
    case "quoted-printable":
      return opaque(bytes, decoding)
    case "base64": {
      const written = bytes.toString("latin1").replace(/[\r\n]/g, "")
      const decoded = Buffer.from(written, "base64")
      return decoded.toString("base64") === written
        ? decodeBody(headers, decoded, decoding, depth)
        : opaque(bytes, decoding, { problem: "a part is not valid base64" })
    }
    default:
      return decodeBody(headers, bytes, decoding, depth)
  }
}

/** What a message's bytes hold, still unmasked. This never throws. */
export const decodeBody = (headers: ReadonlyArray<Header>, sent: Buffer, decoding: Decoding, depth = 0): Body => {
  if (sent.length === 0) return NO_BODY
  if (sent.length > LIMITS.bodyBytes) {
    return opaque(sent, decoding, { problem: `the body is larger than ${inMebibytes(LIMITS.bodyBytes)}` })
  }
  const bytes = expand(headers, sent)
  if (isProblem(bytes)) return opaque(sent, decoding, bytes)
  if (bytes.length === 0) return NO_BODY
  const contentType = headerOf(headers, "content-type") ?? ""
  const mediaType = mediaTypeOf(headers)
  if (mediaType.startsWith("multipart/")) {
    const parts =
      depth < DEEPEST_MULTIPART
        ? splitParts(contentType, bytes)
        : { problem: `the multipart body nests deeper than ${DEEPEST_MULTIPART} levels` }
    if (isProblem(parts)) return opaque(bytes, decoding, parts)
    return {
      kind: "parts",
      parts: parts.map((part) => ({
        headers: part.headers.map(([name, value]) => [name, decoding.rewrite(value)]),
        body: decodePart(part.headers, part.body, decoding, depth + 1),
      })),
    }
  }
  const format = formatOf(mediaType)
  const text = format === "text" && OPAQUE.test(mediaType) ? undefined : textOf(bytes, contentType, format)
  return typeof text === "string" ? { kind: "text", text: decoding.rewrite(text) } : opaque(bytes, decoding, text)
}
