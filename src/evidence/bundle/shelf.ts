import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import path from "node:path"
import { type Failure, InvalidInput, type StorageFailed } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import { byCodeUnit } from "../../kernel/model/text.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import type { Settings } from "../../kernel/settings/settings.ts"
import { documentOf, readDocument } from "../fixtures/layout.ts"
import { diskObjects, PARTIAL } from "../objects/disk.ts"
import type { ObjectStore } from "../objects/object-store.ts"
import { sharedObjects } from "../objects/shared.ts"
import { ARCHIVE_SUFFIX } from "./layout.ts"
import { listStaged } from "./staging.ts"

// Where a workspace's bundles are.

export interface BundleRef {
  /** `unfinished` for a staged one. */
  readonly verdictId: string
  /** A folder, or an `s3://` URL. */
  readonly location: string
  readonly kind: "folder" | "published" | "quarantined" | "staged"
}

/** Kept for each bundle that went anywhere but .harness/bundles/. */
export interface Pointer {
  readonly adapter: string
  readonly folder?: string
  readonly url?: string
}

const underLocal = (name: string): Effect.Effect<string, StorageFailed, Workspace> =>
  Effect.flatMap(Workspace, ({ local }) => Effect.map(local, (folder) => path.join(folder, name)))

export const bundlesFolder = underLocal("bundles")
export const quarantineFolder = underLocal("quarantined-bundles")
const pointerObjects = Effect.map(underLocal("bundle-pointers"), diskObjects)

export const publishedBundles = (settings: Settings): ObjectStore | undefined => sharedObjects(settings, "bundles")

export const keepPointer = (verdictId: string, pointer: Pointer): Effect.Effect<void, Failure, Workspace> =>
  Effect.flatMap(pointerObjects, (pointers) => Effect.asVoid(pointers.put(`${verdictId}.json`, documentOf(pointer))))

const readPointer = (verdictId: string): Effect.Effect<Pointer | undefined, Failure, Workspace> =>
  Effect.flatMap(pointerObjects, (pointers) => readDocument<Pointer>(pointers, `${verdictId}.json`)).pipe(
    Effect.map((pointer) => (typeof pointer === "string" ? undefined : pointer)),
  )

export const listPointers: Effect.Effect<
  Array<Pointer & { readonly verdictId: string }>,
  Failure,
  Workspace
> = Effect.gen(function* () {
  const { objects } = yield* (yield* pointerObjects).list("")
  const pointers = yield* Effect.forEach(objects, (name) => {
    const verdictId = path.basename(name, ".json")
    return Effect.map(readPointer(verdictId), (pointer) => (pointer === undefined ? [] : [{ ...pointer, verdictId }]))
  })
  return pointers.flat()
})

const foldersIn = (shelf: string, kind: BundleRef["kind"]): Effect.Effect<Array<BundleRef>, Failure> =>
  Effect.map(diskObjects(shelf).list(""), ({ folders }) =>
    folders.map((verdictId) => ({ verdictId, location: path.join(shelf, verdictId), kind })),
  )

/** Every finished bundle, newest first: under .harness/, written with `--out`, and published. */
export const listFinished: Effect.Effect<Array<BundleRef>, Failure, Workspace> = Effect.gen(function* () {
  const refs = yield* foldersIn(yield* bundlesFolder, "folder")
  const shelved = new Set(refs.map(({ location }) => location))
  for (const { verdictId, folder } of yield* listPointers) {
    if (folder === undefined || shelved.has(folder) || !existsSync(folder)) continue
    refs.push({ verdictId, location: folder, kind: "folder" })
  }
  const bucket = publishedBundles((yield* Workspace).settings)
  for (const key of bucket === undefined ? [] : (yield* bucket.list("")).objects) {
    if (!key.endsWith(ARCHIVE_SUFFIX)) continue
    refs.push({ verdictId: path.basename(key, ARCHIVE_SUFFIX), location: bucket!.locate(key), kind: "published" })
  }
  return refs.sort((a, b) => byCodeUnit(b.verdictId, a.verdictId))
})

/** Every place that may hold a run's data. */
export const listBundles: Effect.Effect<Array<BundleRef>, Failure, Workspace> = Effect.gen(function* () {
  // A run that was killed while it copied its bundle to another disk leaves part of it there.
  const halfCopied = (yield* listPointers).flatMap(({ folder }) => (folder === undefined ? [] : folder + PARTIAL))
  const unfinished = [...(yield* listStaged), ...halfCopied.filter(existsSync)]
  return [
    ...unfinished.map((location): BundleRef => ({ verdictId: "unfinished", location, kind: "staged" })),
    ...(yield* listFinished),
    ...(yield* foldersIn(yield* quarantineFolder, "quarantined")),
  ]
})

/** Where the bundle of a verdict is. */
export const locateBundle = (verdictId: string): Effect.Effect<string, Failure, Workspace> =>
  Effect.gen(function* () {
    const quarantined = path.join(yield* quarantineFolder, verdictId)
    if (existsSync(quarantined)) {
      return yield* new InvalidInput({
        problem: `The bundle of ${verdictId} is in quarantine, because a scan found unmasked data in it.`,
        next: `It is at ${quarantined}. Mend the masking, then record and verify again.`,
      })
    }
    const folder = (yield* readPointer(verdictId))?.folder ?? path.join(yield* bundlesFolder, verdictId)
    if (existsSync(folder)) return folder
    const bucket = publishedBundles((yield* Workspace).settings)
    const key = verdictId + ARCHIVE_SUFFIX
    if (bucket !== undefined && (yield* bucket.revision(key)) !== undefined) return bucket.locate(key)
    const known = (yield* listFinished).map((ref) => ref.verdictId)
    return yield* new InvalidInput({
      problem: `This workspace has no bundle of the verdict ${verdictId}.`,
      next: `${suggest(verdictId, known)} A bundle's folder, .tar.zst or s3:// URL works too, and \`harness verify\` makes one.`,
    })
  })
