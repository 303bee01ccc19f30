import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import { SEGMENT_NAME, SET_ID } from "../fixtures/layout.ts"
import { MARK } from "../fixtures/order.ts"
import { GIT_FILES } from "../fixtures/publish.ts"
import type { ObjectStore } from "../objects/object-store.ts"

// Which files under fixtures/<adapter>/ the harness wrote, and which someone else left there.

/** The normalization ledger, the sign-offs and the signed self-checks. */
const RECORD = /^[^/]+\/(?:(?:normalization-ledger|sign-offs)\.jsonl|self-check-[^/]+\.dsse\.json)$/

const SET_FILES = new Set(["manifest.json", "destroyed.json", ...Object.keys(GIT_FILES)])

const keysUnder = (objects: ObjectStore, folder: string): Effect.Effect<Array<string>, Failure> =>
  Effect.gen(function* () {
    const listing = yield* objects.list(folder)
    const deeper = yield* Effect.forEach(listing.folders, (name) => keysUnder(objects, `${folder}/${name}`))
    return [...listing.objects.map((name) => `${folder}/${name}`), ...deeper.flat()]
  })

const isOfSet = (key: string): boolean => {
  const [, , third = "", name, ...deeper] = key.split("/")
  if (name === undefined) return MARK.test(third)
  return SET_ID.test(third) && deeper.length === 0 && (SET_FILES.has(name) || SEGMENT_NAME.test(name))
}

export const recordKeys = (objects: ObjectStore, adapter: string): Effect.Effect<Array<string>, Failure> =>
  Effect.map(keysUnder(objects, adapter), (keys) => keys.filter((key) => RECORD.test(key)))

export const strayKeys = (objects: ObjectStore, adapter: string): Effect.Effect<Array<string>, Failure> =>
  Effect.map(keysUnder(objects, adapter), (keys) => keys.filter((key) => !RECORD.test(key) && !isOfSet(key)))
