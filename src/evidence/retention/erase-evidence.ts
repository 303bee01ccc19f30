import * as Effect from "effect/Effect"
import path from "node:path"
import type { Failure } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { packFolder } from "../bundle/archive.ts"
import { describeBundle } from "../bundle/contents.ts"
import { eraseFromBundle } from "../bundle/erasure.ts"
import { ARCHIVE_SUFFIX } from "../bundle/layout.ts"
import { openBundle, refuseDamage } from "../bundle/open.ts"
import { type BundleRef, publishedBundles } from "../bundle/shelf.ts"
import { stagingFolder } from "../bundle/staging.ts"
import { logAction } from "../fixtures/audit-event.ts"
import { segmentKey } from "../fixtures/layout.ts"
import { diskObjects } from "../objects/disk.ts"
import type { ObjectStore } from "../objects/object-store.ts"
import { logBundleAction } from "./bundle-event.ts"
import { archivesFolder, citationOf, holdingsOn } from "./inventory.ts"
import { type Omission, orOmit, unlessKeyIsHere } from "./omission.ts"
import { type Query, searchBundle, searchHolding } from "./search.ts"

const REASON = "a data subject's erasure"

type Needs = Workspace | WorkLedger

interface EvidenceErased {
  readonly changed: boolean
  readonly omissions: ReadonlyArray<Omission>
}

const eraseInBundle = (ref: BundleRef, query: Query): Effect.Effect<EvidenceErased, Failure, Needs> =>
  Effect.gen(function* () {
    const { ids, files, masked } = yield* searchBundle(ref, query)
    const isHit = ids.size > 0 || files.length > 0
    const description = isHit || masked ? yield* describeBundle(ref) : undefined
    if (isHit) yield* logBundleAction("erase", ref, description, ids.size)
    const changed = isHit && (yield* eraseFromBundle(ref, { fixtureIds: ids, files, reason: REASON }))
    const used = description?.set?.maskKeyId ?? query.keyId
    return { changed, omissions: masked ? unlessKeyIsHere(ref.location, used, query.keyId) : [] }
  })

/** An archive is signed as a bundle is, and loses whole segments in the same way. */
const eraseInArchive = (
  archives: ObjectStore,
  key: string,
  query: Query,
): Effect.Effect<EvidenceErased, Failure, Needs> =>
  Effect.gen(function* () {
    const place = archives.locate(key)
    const revision = (yield* archives.revision(key))!
    const folder = yield* Effect.mapError(openBundle(place), refuseDamage(place))
    const holdings = yield* holdingsOn({ name: "archive", objects: diskObjects(path.join(folder, "fixtures")) })
    const found = yield* Effect.forEach(holdings, (holding) => searchHolding(holding, query))
    const omissions = found.flatMap((hits) => hits.omissions.map((omission) => ({ ...omission, place })))
    const files: Array<string> = []
    for (const { holding, count, rewrite } of found.filter((hits) => hits.count > 0)) {
      yield* logAction("erase", citationOf(holding), count)
      files.push(...rewrite.map((index) => `fixtures/${segmentKey(holding.folder, index)}`))
    }
    if (files.length === 0) return { changed: false, omissions }
    const name = path.basename(key, ARCHIVE_SUFFIX)
    const ref: BundleRef = { verdictId: name, location: folder, kind: "folder" }
    yield* eraseFromBundle(ref, { fixtureIds: new Set(), files, reason: REASON })
    const file = path.join(yield* stagingFolder(), key)
    yield* storage(`pack ${file}`, () => packFolder(folder, name, file))
    return { changed: yield* archives.replace(key, { file }, revision), omissions }
  }).pipe(Effect.scoped)

/** Gives the places that changed, and adds to `unsearched`. */
const inEach = (
  steps: ReadonlyArray<readonly [place: string, step: Effect.Effect<EvidenceErased, Failure, Needs>]>,
  unsearched: Array<Omission>,
): Effect.Effect<Array<string>, Failure, Needs> =>
  Effect.gen(function* () {
    const changed: Array<string> = []
    for (const [place, step] of steps) {
      const result = yield* orOmit(place, unsearched)(step)
      if (result?.changed) changed.push(place)
      unsearched.push(...(result?.omissions ?? []))
    }
    return changed
  })

export const eraseInBundles = (
  refs: ReadonlyArray<BundleRef>,
  query: Query,
  unsearched: Array<Omission>,
): Effect.Effect<Array<string>, Failure, Needs> =>
  Effect.gen(function* () {
    yield* publishedBundles((yield* Workspace).settings)?.sweep("") ?? Effect.void
    const steps = refs.map((ref) => [ref.location, eraseInBundle(ref, query)] as const)
    return yield* inEach(steps, unsearched)
  })

export const eraseInArchives = (
  query: Query,
  unsearched: Array<Omission>,
): Effect.Effect<Array<string>, Failure, Needs> =>
  Effect.gen(function* () {
    const archives = diskObjects(yield* archivesFolder)
    yield* archives.sweep("")
    const keys = (yield* archives.list("")).objects.filter((key) => key.endsWith(ARCHIVE_SUFFIX))
    const steps = keys.map((key) => [archives.locate(key), eraseInArchive(archives, key, query)] as const)
    return yield* inEach(steps, unsearched)
  })
