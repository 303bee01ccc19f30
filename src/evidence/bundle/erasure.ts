import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { readFile, rename, rm } from "node:fs/promises"
import path from "node:path"
import { type Failure, StorageFailed } from "../../kernel/model/failure.ts"
import { sha256 } from "../../kernel/model/hash.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import { holdsToken } from "../../kernel/model/token.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { unpackSegment } from "../fixtures/segment.ts"
import { PARTIAL, syncFolder } from "../objects/disk.ts"
import { objectAt } from "../objects/shared.ts"
import { signingKey } from "../signing/keyring.ts"
import { folderOf } from "./contents.ts"
import { filesOf, moveFolder, removeFolder, writeHashed } from "./folder.ts"
import { ARCHIVE_SUFFIX, FILES, FOLDERS, segmentFiles, segmentOf } from "./layout.ts"
import { type BundleRef, quarantineFolder } from "./shelf.ts"
import { discard, stagingFolder } from "./staging.ts"
import { isTombstoneName, signTombstone, tombstoneName } from "./tombstone.ts"

export interface ErasureRequest {
  readonly fixtureIds: ReadonlySet<string> | "all"
  /** Other files to remove, by their names in the bundle. */
  readonly files?: ReadonlyArray<string>
  /** Stands in the tombstone, so it must name no person. */
  readonly reason: string
}

/** The names to remove, in an order after whose every step a search still finds what is left. */
const doomedIn = async (folder: string, { fixtureIds, files = [] }: ErasureRequest): Promise<Array<string>> => {
  const present = new Set(await filesOf(folder))
  const text = (name: string): Promise<string> => readFile(path.join(folder, name), "utf8")
  // Without its basis a bundle cannot say when its set expires, so nothing of the set may stay.
  const ids = files.includes(FILES.basis) ? "all" : fixtureIds
  const isHit = async (recorded: string): Promise<boolean> => {
    if (ids === "all" || files.includes(recorded)) return true
    if (!present.has(recorded)) return false
    const entries = await unpackSegment(await readFile(path.join(folder, recorded))).catch(() => [])
    return entries.some(({ id }) => ids.has(id))
  }
  const indexes = new Set([...present].flatMap((name) => segmentOf(name) ?? []))
  const segments: Array<string> = []
  for (const { diffs, answers, recorded } of [...indexes].map(segmentFiles)) {
    if (await isHit(recorded)) segments.push(diffs, answers, recorded)
  }
  const pages = [...files]
  // Once anything differs, these quote parts of values and a scenario's earlier steps, which no search ties to a fixture.
  if (segments.length > 0 && [...indexes].some((index) => present.has(segmentFiles(index).diffs))) {
    pages.push(FILES.counterexample, FILES.diffIndex)
  }
  if (present.has(FILES.verdict)) {
    const quoted = /"fixtureId":"([^"]*)"/.exec(await text(FILES.verdict))?.[1]
    if (quoted !== undefined && (ids === "all" || ids.has(quoted))) pages.push(FILES.verdict)
  }
  for (const name of ids === "all" ? Object.values(FILES) : []) {
    if (present.has(name) && holdsToken(await text(name))) pages.push(name)
  }
  const isErasable = (name: string): boolean => present.has(name) && name !== FILES.envelope && !isTombstoneName(name)
  return [...new Set([...pages.filter((name) => !segments.includes(name)), ...segments])].filter(isErasable)
}

/** The tombstone comes first, so that a kill at any point leaves a bundle that audits as erased, never as altered. */
const eraseInFolder = (folder: string, request: ErasureRequest): Effect.Effect<boolean, Failure, Workspace> =>
  Effect.gen(function* () {
    const removed = yield* storage(`search ${folder}`, () => doomedIn(folder, request))
    if (removed.length === 0) return false
    const key = yield* signingKey
    const erasedAt = new Date(yield* Clock.currentTimeMillis).toISOString()
    yield* Effect.uninterruptible(
      storage(`erase from ${folder}`, async () => {
        const envelope = await readFile(path.join(folder, FILES.envelope)).catch(orAbsent)
        const tombstone = signTombstone(sha256(envelope ?? ""), { erasedAt, reason: request.reason, removed }, key)
        // Half a tombstone inside the bundle would be an added file.
        const beside = `${folder}.erasure${PARTIAL}`
        await writeHashed(path.dirname(beside), path.basename(beside), tombstone)
        await rename(beside, path.join(folder, tombstoneName(tombstone)))
        await syncFolder(folder)
        for (const name of removed) await rm(path.join(folder, name), { force: true })
        for (const name of [...FOLDERS, "."]) await syncFolder(path.join(folder, name)).catch(orAbsent)
      }),
    )
    return true
  })

const ATTEMPTS = 5

/** Each attempt starts from the object as it is, since another machine may be erasing from it too. */
const erasePublished = (ref: BundleRef, request: ErasureRequest): Effect.Effect<boolean, Failure, Workspace> =>
  Effect.gen(function* () {
    const { objects, key } = objectAt(ref.location, (yield* Workspace).settings)!
    const attempt = Effect.gen(function* () {
      const revision = yield* objects.revision(key)
      if (revision === undefined) return false
      const folder = yield* folderOf(ref)
      if (!(yield* eraseInFolder(folder, request))) return false
      const file = path.join(yield* stagingFolder(), `erased${ARCHIVE_SUFFIX}`)
      yield* storage("pack the bundle", async () =>
        (await import("./archive.ts")).packFolder(folder, ref.verdictId, file),
      )
      return (yield* objects.replace(key, { file }, revision)) || "overtaken"
    })
    for (let tries = 0; tries < ATTEMPTS; tries++) {
      const changed = yield* Effect.scoped(attempt)
      if (changed !== "overtaken") return changed
    }
    return yield* new StorageFailed({
      action: `erase from ${ref.location}`,
      cause: "another process keeps changing it",
    })
  })

const dropStaged = ({ location }: BundleRef): Effect.Effect<void, Failure> =>
  storage(`remove ${location}`, () => (location.endsWith(PARTIAL) ? removeFolder : discard)(location))

/**
 * Removes each segment that holds one of the fixtures, and every page that may quote it, under a signed tombstone. A run
 * that has not finished goes altogether. False if there was nothing to remove.
 */
export const eraseFromBundle = (
  ref: BundleRef,
  request: ErasureRequest,
): Effect.Effect<boolean, Failure, Workspace> => {
  if (ref.kind === "staged") return Effect.as(dropStaged(ref), true)
  return ref.kind === "published" ? erasePublished(ref, request) : eraseInFolder(ref.location, request)
}

/** Takes a bundle out of use, and out of the bucket. Gives where it is now; an unfinished one is removed instead. */
export const quarantineBundle = (ref: BundleRef): Effect.Effect<string | undefined, Failure, Workspace> =>
  Effect.gen(function* () {
    if (ref.kind === "quarantined") return ref.location
    if (ref.kind === "staged") return yield* Effect.as(dropStaged(ref), undefined)
    const [from, to] = [yield* folderOf(ref), path.join(yield* quarantineFolder, ref.verdictId)]
    yield* storage(`quarantine ${ref.location}`, () => removeFolder(to).then(() => moveFolder(from, to)))
    const published = objectAt(ref.location, (yield* Workspace).settings)
    if (published !== undefined) yield* published.objects.remove(published.key)
    return to
  }).pipe(Effect.scoped)
