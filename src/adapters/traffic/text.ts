import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js"

// A user's file is UTF-8, or UTF-16 if its byte-order mark says so. Bytes that are neither read as U+FFFD.

export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, "utf-8")

/** `decodeText` for a stream. */
export async function* decodeChunks(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8")
    yield decoder.decode(chunk, { stream: true })
  }
  yield decoder?.decode() ?? ""
}
