import type { Zstd } from "@hpcc-js/wasm-zstd"
import { createHash } from "node:crypto"
import { createReadStream, createWriteStream } from "node:fs"
import * as fs from "node:fs/promises"
import path from "node:path"
import { pipeline } from "node:stream/promises"
import tar from "tar-stream"
import { zstdDecoder } from "../../kernel/formats/zstd.ts"
import { messageOf } from "../../kernel/model/failure.ts"
import { filesOf } from "./folder.ts"
import { BundleDamaged, modeOf } from "./layout.ts"

const MIB = 1024 * 1024

// An archive ends with a frame that zstd skips, holding the SHA-256 of all before it. Some bytes of an archive (tar's
// padding, zstd's window size) reach no file, and only this shows that one of them changed.
const TRAILER_HEAD = Buffer.from([0x5b, 0x2a, 0x4d, 0x18, 32, 0, 0, 0])
const TRAILER_BYTES = TRAILER_HEAD.length + 32

const tarOf = (folder: string, root: string): AsyncIterable<Buffer> => {
  const pack = tar.pack()
  const fill = async (): Promise<void> => {
    for (const name of await filesOf(folder)) {
      const file = path.join(folder, name)
      const { size } = await fs.stat(file)
      const header = { name: `${root}/${name}`, size, mode: modeOf(name), mtime: new Date(0) }
      await pipeline(createReadStream(file), pack.entry(header))
    }
    pack.finalize()
  }
  fill().catch((error: Error) => pack.destroy(error))
  return pack as AsyncIterable<Buffer>
}

interface WasmHeap {
  heapView(span: unknown): Uint8Array
  heapToUint8Array(span: unknown): Uint8Array
}

const loadCompressor = async (): Promise<Zstd> => {
  const zstd = await (await import("@hpcc-js/wasm-zstd")).Zstd.load()
  // The library copies its output through an array of numbers, which takes eight times as long as compressing it.
  const heap = (zstd as unknown as { readonly _mainModule?: WasmHeap })._mainModule
  if (heap?.heapView !== undefined) heap.heapToUint8Array = (span) => heap.heapView(span).slice()
  return zstd
}

async function* compressed(chunks: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  const zstd = await loadCompressor()
  zstd.reset()
  const hash = createHash("sha256")
  const hashed = (bytes: Uint8Array): Uint8Array => (hash.update(bytes), bytes)
  for await (const chunk of chunks) yield hashed(zstd.compressChunk(chunk))
  yield hashed(zstd.compressEnd())
  yield Buffer.concat([TRAILER_HEAD, hash.digest()])
}

/** The library has one compressor for the whole process. */
let compressorFree: Promise<unknown> = Promise.resolve()

/** Writes the files of `folder` to `file` as a .tar.zst, each name under `root/`. The same files give the same bytes. */
export const packFolder = (folder: string, root: string, file: string): Promise<void> => {
  const packed = compressorFree.then(() =>
    pipeline(compressed(tarOf(folder, root)), createWriteStream(file, { flush: true })),
  )
  compressorFree = Promise.allSettled([packed])
  return packed
}

/** Most of a bundle is gzip already. Only its Markdown shrinks much. */
const expansionLimit = (packedBytes: number): number => 64 * MIB + 100 * packedBytes

/** zstd's own default limit. */
const MAX_WINDOW = 128 * MIB

/** What is decoded from one push is held at once, and four bytes can stand for 128 KiB. */
const PUSH_BYTES = 2048

async function* decompressed(chunks: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  const blocks: Array<Uint8Array> = []
  let read = 0
  let expanded = 0
  const decoder = zstdDecoder(MAX_WINDOW, (block) => {
    if ((expanded += block.length) > expansionLimit(read)) throw new Error("it expands far more than a bundle does")
    blocks.push(block.slice())
  })
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PUSH_BYTES) {
      read += Math.min(PUSH_BYTES, chunk.length - at)
      decoder.push(chunk.subarray(at, at + PUSH_BYTES))
      if (blocks.length > 0) yield* blocks.splice(0)
    }
  }
  decoder.push(new Uint8Array(), true)
  yield* blocks
}

/** Passes everything on but the trailer. An archive that another program packed has none. */
async function* checked(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  const hash = createHash("sha256")
  let tail = Buffer.alloc(0)
  for await (const chunk of chunks) {
    const joined = Buffer.concat([tail, chunk])
    const body = joined.subarray(0, Math.max(0, joined.length - TRAILER_BYTES))
    tail = joined.subarray(body.length)
    hash.update(body)
    yield body
  }
  const hasHead = tail.subarray(0, TRAILER_HEAD.length).equals(TRAILER_HEAD)
  if (hasHead !== tail.subarray(TRAILER_HEAD.length).equals(hash.digest())) throw new Error("its checksum is wrong")
  if (!hasHead) yield tail
}

const writeEntries = async (entries: tar.Extract, folder: string): Promise<void> => {
  for await (const entry of entries) {
    const { name, type } = entry.header
    if (name.startsWith("/") || /[\\:\0]/.test(name) || name.split("/").includes("..")) {
      throw new Error(`the name ${name} leads out of it`)
    }
    if (type !== "file" && type !== "directory") throw new Error(`${name} is a ${type}`)
    const target = path.join(folder, name)
    await fs.mkdir(type === "file" ? path.dirname(target) : target, { recursive: true })
    if (type === "file") await fs.writeFile(target, entry as AsyncIterable<Buffer>, { flag: "wx" })
    else entry.resume()
  }
}

/** The disk gives these for an archive that names one path twice. */
const CLASHES: ReadonlyArray<string | undefined> = ["EEXIST", "EISDIR", "ENOTDIR", "ENAMETOOLONG"]

/**
 * Unpacks an untrusted .tar.zst into the empty `folder`, and gives the folder that holds its files. Rejects with
 * BundleDamaged where the archive is at fault, and with the disk's or the source's own error where they are.
 */
export const unpackArchive = async (chunks: AsyncIterable<Uint8Array>, folder: string): Promise<string> => {
  let sourceError: unknown
  async function* source(): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of chunks) yield chunk
    } catch (error) {
      throw (sourceError = error)
    }
  }
  const extract = tar.extract()
  const outcomes = await Promise.allSettled([
    writeEntries(extract, folder),
    pipeline(decompressed(checked(source())), extract),
  ])
  const failed = outcomes.find((result) => result.status === "rejected")
  if (failed !== undefined) {
    const reason: unknown = failed.reason
    const { syscall, code } = reason as NodeJS.ErrnoException
    if (reason === sourceError || (syscall !== undefined && !CLASHES.includes(code))) throw reason
    throw new BundleDamaged({ problem: `The archive is not a sound .tar.zst: ${messageOf(reason)}.` })
  }
  const [first, ...others] = await fs.readdir(folder, { withFileTypes: true })
  return first?.isDirectory() && others.length === 0 ? path.join(folder, first.name) : folder
}
