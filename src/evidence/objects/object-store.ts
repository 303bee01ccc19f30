import * as Effect from "effect/Effect"
import type { Readable } from "node:stream"
import type { Failure } from "../../kernel/model/failure.ts"

/** Bytes, or a file that is streamed. */
export type Content = Uint8Array | { readonly file: string }

/** The names directly inside a folder, each list sorted. */
export interface Listing {
  readonly objects: ReadonlyArray<string>
  readonly folders: ReadonlyArray<string>
}

/** Write-once objects under keys such as `shop/items/a.json`. An object is seen whole or not at all. */
export interface ObjectStore {
  /** The object's path or URL. */
  readonly locate: (key: string) => string
  /** Durable when it returns. False, with nothing changed, if the key is taken. */
  readonly put: (key: string, content: Content) => Effect.Effect<boolean, Failure>
  readonly read: (key: string) => Effect.Effect<Buffer | undefined, Failure>
  /** The caller reads it to its end or destroys it. */
  readonly stream: (key: string) => Effect.Effect<Readable | undefined, Failure>
  /** The empty text names the top folder. */
  readonly list: (folder: string) => Effect.Effect<Listing, Failure>
  /** Text that changes whenever the object does; undefined if there is no object. */
  readonly revision: (key: string) => Effect.Effect<string | undefined, Failure>
  /**
   * For erasure alone: swaps the object and keeps no earlier copy. False, with nothing changed, unless the object is
   * still at `revision`, so that one erasure never undoes another.
   */
  readonly replace: (key: string, content: Content, revision: string) => Effect.Effect<boolean, Failure>
  /** Removes an object, or a folder with all that it holds, and keeps no earlier copy. Nothing there is no error. */
  readonly remove: (key: string) => Effect.Effect<void, Failure>
  /** Drops the unlisted copies that a killed writer left of a folder's objects. Nothing may be writing there. */
  readonly sweep: (folder: string) => Effect.Effect<void, Failure>
}

/** A store on this machine, whose objects can also grow. */
export interface LocalObjects extends ObjectStore {
  /** Cuts the object to `length` bytes, then adds `bytes`. Durable when it returns. */
  readonly extend: (key: string, length: number, bytes: Uint8Array) => Effect.Effect<void, Failure>
}

/** A whole bucket: each key has its prefix. */
export type Bucket = Omit<ObjectStore, "locate">

/** The listing of `folder` among keys that have no folders of their own. */
export const listingOf = (keys: Iterable<string>, folder: string): Listing => {
  const prefix = folder === "" ? "" : `${folder}/`
  const inside = [...keys].filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length).split("/"))
  const names = (nested: boolean): Array<string> =>
    [...new Set(inside.filter((parts) => parts.length > 1 === nested).map((parts) => parts[0]!))].sort()
  return { objects: names(false), folders: names(true) }
}

/** Copies those of `keys` that are there. */
export const copyObjects = (
  from: ObjectStore,
  to: ObjectStore,
  keys: ReadonlyArray<string>,
): Effect.Effect<void, Failure> =>
  Effect.forEach(
    keys,
    (key) => Effect.flatMap(from.read(key), (bytes) => (bytes === undefined ? Effect.void : to.put(key, bytes))),
    { discard: true },
  )
