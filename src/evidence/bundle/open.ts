import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import { existsSync } from "node:fs"
import { mkdtemp, open as openFile, stat } from "node:fs/promises"
import { tmpdir } from "node:os"
import path from "node:path"
import type { Readable } from "node:stream"
import { type Failure, InvalidInput, StorageFailed } from "../../kernel/model/failure.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { objectAt } from "../objects/shared.ts"
import { removeFolder } from "./folder.ts"
import { BundleDamaged, FILES } from "./layout.ts"
import { stagingFolder } from "./staging.ts"

const noBundle = (problem: string): InvalidInput =>
  new InvalidInput({
    problem,
    next: "Name a verdict's `evidenceBundle`: a folder, a .tar.zst file or an s3:// URL.",
  })

/** A workspace unpacks where an erasure and the sweep can reach what a killed process leaves. */
const scratchFolder = (workspace?: Workspace["Type"]): Effect.Effect<string, StorageFailed, Scope.Scope> =>
  workspace === undefined
    ? Effect.acquireRelease(
        storage("make a temporary folder", () => mkdtemp(path.join(tmpdir(), "harness-bundle-"))),
        (folder) => Effect.ignore(storage(`remove ${folder}`, () => removeFolder(folder))),
      )
    : Effect.provideService(stagingFolder(), Workspace, workspace)

const unpack = (
  location: string,
  open: Effect.Effect<Readable | undefined, Failure>,
  workspace?: Workspace["Type"],
): Effect.Effect<string, BundleDamaged | Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const { unpackArchive } = yield* Effect.promise(() => import("./archive.ts"))
    const into = yield* scratchFolder(workspace)
    const archive = yield* open
    if (archive === undefined) return yield* noBundle(`There is nothing at ${location}.`)
    const unpacking = unpackArchive(archive, into)
    return yield* Effect.tryPromise({
      try: () => unpacking,
      catch: (cause) =>
        cause instanceof BundleDamaged ? cause : new StorageFailed({ action: `unpack ${location}`, cause }),
    }).pipe(
      // The writing has to stop before the folder is removed.
      Effect.onInterrupt(() => Effect.promise(() => (archive.destroy(), Promise.allSettled([unpacking])))),
    )
  })

/** The folder that holds the files of the bundle at `location`, for as long as the scope lasts. Needs no workspace. */
export const openBundle = (location: string): Effect.Effect<string, BundleDamaged | Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const workspace = Option.getOrUndefined(yield* Effect.serviceOption(Workspace))
    const published = objectAt(location, workspace?.settings)
    if (published !== undefined) return yield* unpack(location, published.objects.stream(published.key), workspace)
    const stats = yield* storage(`read ${location}`, () => stat(location).catch(orAbsent))
    if (stats === undefined) return yield* noBundle(`There is nothing at ${location}.`)
    if (stats.isDirectory()) {
      const isBundle = Object.values(FILES).some((name) => existsSync(path.join(location, name)))
      return isBundle ? location : yield* noBundle(`The folder ${location} is not a bundle.`)
    }
    const file = storage(`read ${location}`, async () => (await openFile(location)).createReadStream())
    return yield* Effect.catchTag(unpack(location, file, workspace), "BundleDamaged", (damage) =>
      Effect.fail(/\.t?zstd?$/.test(location) ? damage : noBundle(`The file ${location} is not a bundle.`)),
    )
  })

/** For a command that wants a bundle's content, to which damage is bad input and no finding. */
export const refuseDamage =
  (location: string) =>
  <E>(error: E | BundleDamaged): Exclude<E, BundleDamaged> | InvalidInput =>
    error instanceof BundleDamaged
      ? new InvalidInput({
          problem: `The bundle at ${location} is damaged. ${error.problem}`,
          next: `Run \`harness audit ${location}\` for all that is wrong with it, or verify again.`,
        })
      : (error as Exclude<E, BundleDamaged>)
