import { brotliDecompressSync, gunzipSync, inflateRawSync, inflateSync } from "node:zlib"
import { zstdDecoder } from "../../kernel/formats/zstd.ts"
import type { Header } from "../../kernel/model/exchange.ts"
import { inMebibytes, LIMITS } from "../../kernel/model/limits.ts"
import type { Problem } from "./problem.ts"

const CAP = { maxOutputLength: LIMITS.bodyBytes }
const TOO_LARGE = "ERR_BUFFER_TOO_LARGE"

/** The most that HTTP lets a zstd sender ask for. */
const ZSTD_WINDOW = 8 * 1024 * 1024

const unzstd = (bytes: Buffer): Buffer => {
  const blocks: Array<Uint8Array> = []
  let size = 0
  zstdDecoder(ZSTD_WINDOW, (block) => {
    if ((size += block.length) > LIMITS.bodyBytes) throw Object.assign(new RangeError(), { code: TOO_LARGE })
    blocks.push(block)
  }).push(bytes, true)
  return Buffer.concat(blocks)
}

/** Servers disagree on whether `deflate` has zlib's wrapper. */
const hasZlibHeader = (bytes: Buffer): boolean =>
  bytes.length > 1 && (bytes[0]! & 0x0f) === 8 && bytes.readUInt16BE() % 31 === 0

const DECODERS = new Map<string, (bytes: Buffer) => Buffer>([
  ["gzip", (bytes) => gunzipSync(bytes, CAP)],
  ["x-gzip", (bytes) => gunzipSync(bytes, CAP)],
  ["deflate", (bytes) => (hasZlibHeader(bytes) ? inflateSync : inflateRawSync)(bytes, CAP)],
  ["br", (bytes) => brotliDecompressSync(bytes, CAP)],
  ["zstd", unzstd],
])

export const isContentEncoding = ([name]: Header): boolean =>
  name.length === 16 && name.toLowerCase() === "content-encoding"

/** Undoes each declared coding, the last first. Clients pass over one that they do not know, and so does this. */
export const expand = (headers: ReadonlyArray<Header>, bytes: Buffer): Buffer | Problem => {
  if (!headers.some(isContentEncoding)) return bytes
  const codings = headers.filter(isContentEncoding).flatMap(([, value]) => value.toLowerCase().split(","))
  let expanded = bytes
  for (const coding of codings.map((name) => name.trim()).reverse()) {
    try {
      expanded = DECODERS.get(coding)?.(expanded) ?? expanded
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === TOO_LARGE
        ? { problem: `the body expands past ${inMebibytes(LIMITS.bodyBytes)}` }
        : { problem: `the body is not valid ${coding}` }
    }
  }
  return expanded
}
