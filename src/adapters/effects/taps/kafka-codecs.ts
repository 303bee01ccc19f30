import { decompress as unzstd } from "fzstd"
import kafkajs from "kafkajs"
// @ts-expect-error The package has no declarations.
import snappy from "kafkajs-snappy"
import lz4 from "lz4js"

const reading = (decompress: (bytes: Uint8Array) => Uint8Array) => (): object => ({
  decompress: async (bytes: Buffer) => Buffer.from(decompress(bytes)),
})

/** The producer chooses the compression, and the client knows only gzip. A host program's own codecs stay. */
export const addCodecs = (): void => {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs
  const more = [
    [types.Snappy, snappy],
    [types.LZ4, reading(lz4.decompress)],
    [types.ZSTD, reading(unzstd)],
  ] as const
  for (const [type, codec] of more) {
    try {
      codecs[type]()
    } catch {
      codecs[type] = codec
    }
  }
}
