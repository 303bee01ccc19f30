import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { createHash } from "node:crypto"
import { createReadStream } from "node:fs"
import type { Failure } from "../../kernel/model/failure.ts"
import { hashOfJson } from "../../kernel/model/hash.ts"
import type { TrafficEntry } from "../../kernel/model/traffic.ts"
import { hostName, splitUrl } from "./entry.ts"
import { openFile, unreadable } from "./file.ts"
import { openFormat } from "./format.ts"
import { entriesFor } from "./hosts.ts"

export interface Traffic {
  /** The format's name, for people. */
  readonly format: string
  /** A hash of the file, and of the chosen host and environment. */
  readonly source: string
  /** Each run starts again at the top. Some faults show only at the end, so run it once before sending anything. */
  readonly entries: Stream.Stream<TrafficEntry, Failure>
}

const digestOf = async (path: string): Promise<string> => {
  const hash = createHash("sha256")
  for await (const chunk of createReadStream(path)) hash.update(chunk)
  return hash.digest("hex")
}

export const readTraffic = (
  path: string,
  options: { readonly host?: string; readonly env?: string } = {},
): Effect.Effect<Traffic, Failure> => {
  const refuse = (cause: unknown): Failure => unreadable(path, cause)
  return Effect.tryPromise({
    try: async () => {
      const file = await openFile(path)
      const { format, pass } = await openFormat(file, options.env)
      const host = options.host === undefined ? undefined : hostName(splitUrl(options.host).authority)
      const batches = Stream.suspend(() => Stream.fromAsyncIterable(entriesFor(file, pass, host), refuse))
      return {
        format,
        source: hashOfJson([await digestOf(path), host ?? null, options.env ?? null]),
        entries: Stream.flattenChunks(Stream.map(batches, Chunk.unsafeFromArray)),
      }
    },
    catch: refuse,
  })
}
