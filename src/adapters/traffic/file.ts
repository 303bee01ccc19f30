import { createReadStream } from "node:fs"
import { open, stat } from "node:fs/promises"
import { pipeline } from "node:stream"
import { createGunzip } from "node:zlib"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { inMebibytes, LIMITS } from "../../kernel/model/limits.ts"
import { visible } from "../../kernel/model/text.ts"
import { decodeChunks } from "./text.ts"

/** A user's file, which may be gzipped. Its content is unmasked, so no message quotes it. */
export interface TrafficFile {
  readonly path: string
  readonly size: number
  readonly gzipped: boolean
}

export const refusal = (file: Pick<TrafficFile, "path">, problem: string, next: string): InvalidInput =>
  new InvalidInput({ problem: `${visible(file.path)} ${problem}.`, next })

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "does not exist",
  EACCES: "may not be read",
  Z_BUF_ERROR: "is a gzip file that ends early",
  Z_DATA_ERROR: "is a damaged gzip file",
}

/** The refusal for what reading a file threw. Anything but a system error is a defect, and is thrown on. */
export const unreadable = (path: string, cause: unknown): InvalidInput => {
  if (cause instanceof InvalidInput) return cause
  const { code, errno } = cause as NodeJS.ErrnoException
  if (code === undefined || errno === undefined) throw cause
  return refusal({ path }, CAUSES[code] ?? `cannot be read (${code})`, "Check the file, then run the command again.")
}

export const openFile = async (path: string): Promise<TrafficFile> => {
  const stats = await stat(path)
  if (!stats.isFile()) {
    throw refusal({ path }, "is not a regular file", "Name a file. A pipe will not do, because it is read twice.")
  }
  const handle = await open(path)
  const { buffer } = await handle.read(Buffer.alloc(2), 0, 2, 0).finally(() => handle.close())
  return { path, size: stats.size, gzipped: buffer.readUInt16BE() === 0x1f8b }
}

export const bytesOf = ({ path, gzipped }: TrafficFile): AsyncIterable<Buffer> =>
  gzipped ? pipeline(createReadStream(path), createGunzip({ chunkSize: 1 << 16 }), () => {}) : createReadStream(path)

/** The start of the text: enough to tell the format by. */
export const headOf = async (file: TrafficFile): Promise<string> => {
  let head = ""
  for await (const text of decodeChunks(bytesOf(file))) {
    if ((head += text).length >= 1 << 16) break
  }
  return head
}

export const wholeText = async (file: TrafficFile, limit: number = LIMITS.trafficFileBytes): Promise<string> => {
  const tooLarge = refusal(
    file,
    `is larger than ${inMebibytes(limit)}, the limit for its format`,
    "Split it, or use a format that is read line by line (docs/traffic-files.md).",
  )
  if (file.size > limit) throw tooLarge
  let whole = ""
  for await (const text of decodeChunks(bytesOf(file))) {
    if ((whole += text).length > limit) throw tooLarge
  }
  return whole
}

export const entryTooLarge = (file: TrafficFile, place: string): InvalidInput =>
  refusal(
    file,
    `has an entry larger than the limit of ${inMebibytes(LIMITS.bodyBytes)}, at ${place}`,
    "Take that entry out, then run the command again.",
  )

const LINE_END = /\r?\n|\r/

/** The lines in batches, without their ends. `first` is the number of a batch's first line. */
export async function* linesOf(file: TrafficFile): AsyncGenerator<{ first: number; lines: ReadonlyArray<string> }> {
  let first = 1
  let rest = ""
  let held = ""
  for await (const chunk of decodeChunks(bytesOf(file))) {
    // A closing CR waits for the next chunk, which may open with its LF.
    const text = held + chunk
    held = text.endsWith("\r") ? "\r" : ""
    const lines = text.slice(0, text.length - held.length).split(text.includes("\r") ? LINE_END : "\n")
    lines[0] = rest + lines[0]
    if (lines[0].length > LIMITS.bodyBytes) throw entryTooLarge(file, `line ${first}`)
    rest = lines.pop()!
    yield { first, lines }
    first += lines.length
  }
  if (rest !== "") yield { first, lines: [rest] }
}

/** For formats with one entry on each line. Empty lines are passed over. */
export async function* eachLine<A>(
  file: TrafficFile,
  read: (line: string, number: number) => A,
): AsyncGenerator<Array<A>> {
  for await (const { first, lines } of linesOf(file)) {
    const batch: Array<A> = []
    lines.forEach((line, offset) => line.trim() !== "" && batch.push(read(line.trim(), first + offset)))
    yield batch
  }
}
