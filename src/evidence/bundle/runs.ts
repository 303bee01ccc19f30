import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { existsSync } from "node:fs"
import path from "node:path"
import type { Failure } from "../../kernel/model/failure.ts"
import type { StoredRun } from "../../kernel/services/evidence.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { openBundle, refuseDamage } from "./open.ts"
import { readBasis, readSegments } from "./reader.ts"
import { readSeal } from "./seal.ts"
import { type BundleRef, listFinished, listPointers } from "./shelf.ts"

const runAt = (
  { verdictId, location }: BundleRef,
  adapter: string,
): Effect.Effect<Option.Option<StoredRun>, Failure, Workspace> =>
  Effect.gen(function* () {
    const workspace = yield* Workspace
    const sealed = Effect.flatMap(openBundle(location), (folder) => readSeal(folder))
    const seal = yield* sealed
    const isWhole = (): boolean => [...seal.files.keys()].every((name) => existsSync(path.join(seal.folder, name)))
    if (seal.verdict?.adapter !== adapter || !isWhole()) return Option.none()
    const basis = yield* readBasis(seal)
    // The bundle is opened anew, so that a run outlives the stream that gave it.
    const segments = Stream.unwrapScoped(Effect.map(sealed, (again) => readSegments(again, basis))).pipe(
      Stream.mapError(refuseDamage(location)),
      Stream.provideService(Workspace, workspace),
    )
    return Option.some({ verdictId, basis, segments })
  }).pipe(
    Effect.scoped,
    Effect.catchTag("BundleDamaged", ({ problem }) =>
      Effect.as(Effect.log(`Skipped the bundle at ${location}. ${problem}`), Option.none()),
    ),
  )

/** The adapter's runs that can still be judged, newest first. Of those in a bucket, only what this workspace made. */
export const storedRuns = (adapter: string): Stream.Stream<StoredRun, Failure, Workspace> =>
  Stream.fromIterableEffect(
    Effect.map(Effect.all([listFinished, listPointers]), ([refs, pointers]) => {
      const own = new Set(
        pointers.filter((to) => to.adapter === adapter && to.folder === undefined).map(({ url }) => url),
      )
      return refs.filter(({ kind, location }) => kind === "folder" || own.has(location))
    }),
  ).pipe(
    Stream.mapEffect((ref) => runAt(ref, adapter)),
    Stream.filterMap((run) => run),
  )
