import * as Effect from "effect/Effect"
import { readFile } from "node:fs/promises"
import { Readable } from "node:stream"
import type { Failure } from "../../kernel/model/failure.ts"
import { sha256 } from "../../kernel/model/hash.ts"
import { storage } from "../../kernel/model/storage.ts"
import { type Content, listingOf, type LocalObjects } from "./object-store.ts"

export interface MemoryObjects extends LocalObjects {
  readonly contents: Map<string, Buffer>
  /** Makes every call fail, once `after` more have succeeded. Undefined mends the store. */
  readonly failWith: (failure: Failure | undefined, after?: number) => void
}

const bytesOf = (content: Content): Effect.Effect<Buffer, Failure> =>
  "file" in content
    ? storage(`read ${content.file}`, () => readFile(content.file))
    : Effect.succeed(Buffer.from(content))

export const memoryObjects = (): MemoryObjects => {
  const contents = new Map<string, Buffer>()
  let fault: { readonly failure: Failure; after: number } | undefined
  const attempt = <A>(work: () => A): Effect.Effect<A, Failure> =>
    Effect.suspend(() => (fault !== undefined && fault.after-- <= 0 ? Effect.fail(fault.failure) : Effect.sync(work)))
  const revisionOf = (key: string): string | undefined => (contents.has(key) ? sha256(contents.get(key)!) : undefined)
  const setIfAt = (key: string, content: Content, revision?: string): Effect.Effect<boolean, Failure> =>
    Effect.flatMap(bytesOf(content), (bytes) =>
      attempt(() => {
        if (revisionOf(key) !== revision) return false
        contents.set(key, bytes)
        return true
      }),
    )
  return {
    contents,
    failWith: (failure, after = 0) => void (fault = failure && { failure, after }),
    locate: (key) => `memory:${key}`,
    put: (key, content) => setIfAt(key, content),
    read: (key) => attempt(() => contents.get(key)),
    stream: (key) => attempt(() => (contents.has(key) ? Readable.from([contents.get(key)]) : undefined)),
    list: (folder) => attempt(() => listingOf(contents.keys(), folder)),
    revision: (key) => attempt(() => revisionOf(key)),
    replace: setIfAt,
    remove: (key) =>
      attempt(() => {
        for (const held of contents.keys()) if (held === key || held.startsWith(`${key}/`)) contents.delete(held)
      }),
    sweep: () => attempt(() => {}),
    extend: (key, length, bytes) =>
      attempt(() => {
        const kept = contents.get(key)?.subarray(0, length) ?? Buffer.alloc(0)
        contents.set(key, Buffer.concat([kept, bytes]))
      }),
  }
}
