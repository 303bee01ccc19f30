import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { access, constants, mkdir } from "node:fs/promises"
import path from "node:path"
import { type Failure, StorageFailed } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"
import type { BundleOptions, BundleWriter } from "../../kernel/services/evidence.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import type { ObjectStore } from "../objects/object-store.ts"
import { signingKey } from "../signing/keyring.ts"
import { openDraft } from "./draft.ts"
import { moveFolder } from "./folder.ts"
import { ARCHIVE_SUFFIX } from "./layout.ts"
import { bundlesFolder, keepPointer, publishedBundles } from "./shelf.ts"
import { stagingFolder } from "./staging.ts"

const publish = (bucket: ObjectStore, folder: string, verdictId: string): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const file = folder + ARCHIVE_SUFFIX
    const key = verdictId + ARCHIVE_SUFFIX
    yield* storage("pack the bundle", async () => (await import("./archive.ts")).packFolder(folder, verdictId, file))
    if (!(yield* bucket.put(key, { file }))) {
      yield* new StorageFailed({ action: `publish ${bucket.locate(key)}`, cause: "another bundle is there" })
    }
  })

/** Whatever would stop the bundle from being signed or placed fails here, before any replay. */
export const beginBundle = (options: BundleOptions): Effect.Effect<BundleWriter, Failure, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const workspace = yield* Workspace
    const { verdictId, out } = options
    const key = yield* signingKey
    const bucket = publishedBundles(workspace.settings)
    const shelf = out === undefined ? yield* bundlesFolder : path.resolve(out)
    // A local copy of a published bundle would escape an erasure that another machine makes.
    const folder = bucket === undefined || out !== undefined ? path.join(shelf, verdictId) : undefined
    const url = bucket?.locate(verdictId + ARCHIVE_SUFFIX)
    yield* storage(`write to ${shelf}`, () =>
      mkdir(shelf, { recursive: true }).then(() => access(shelf, constants.W_OK)),
    )

    const staging = yield* stagingFolder(options.resumeKey)
    // A write cannot be called off, so an interruption waits for it.
    const writing = <A>(work: () => Promise<A>): Effect.Effect<A, Failure> =>
      Effect.uninterruptible(storage(`write the bundle in ${path.dirname(staging)}`, work))
    const draft = yield* writing(() => openDraft(staging))
    yield* Effect.addFinalizer(() => Effect.promise(draft.settled))

    return {
      location: url ?? folder!,
      committed: draft.committed,
      recall: (segment) => storage("read a killed run's answers", () => draft.recall(segment)),
      add: (segment, answers, diffs) => writing(() => draft.add(segment, answers, diffs)),
      finish: (report) =>
        Effect.gen(function* () {
          const closed = yield* writing(() => draft.close(report, key))
          if (url !== undefined || out !== undefined) {
            yield* keepPointer(verdictId, { adapter: report.verdict.adapter, folder, url })
          }
          if (bucket !== undefined) yield* publish(bucket, closed, verdictId)
          if (folder !== undefined) {
            yield* Effect.uninterruptible(storage(`write ${folder}`, () => moveFolder(closed, folder)))
          }
        }).pipe(Effect.provideService(Workspace, workspace)),
    }
  })
