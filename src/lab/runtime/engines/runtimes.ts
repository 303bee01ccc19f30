import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { existsSync } from "node:fs"
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises"
import { homedir } from "node:os"
import path from "node:path"
import type { StorageFailed } from "../../../kernel/model/failure.ts"
import { hashOfJson, hexOf } from "../../../kernel/model/hash.ts"
import { orAbsent, storage } from "../../../kernel/model/storage.ts"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import { lineOf } from "../stack/pins.ts"
import type { Runtime } from "../stack/stack.ts"
import { fromDebian } from "./debian.ts"
import { runTool } from "./tool.ts"

/** Where built runtimes are kept. A `fresh` cache shares no download with any earlier build. */
export interface Cache {
  readonly folder: string
  readonly fresh: boolean
}

export const usersCache = (): Cache => ({
  folder: path.join(process.env["XDG_CACHE_HOME"] || path.join(homedir(), ".cache"), "parity-harness", "runtimes"),
  fresh: false,
})

/** Beside the built runtimes, so that one can be renamed into place, and because /tmp may be small or noexec. */
const workFolder = (parent: string): Effect.Effect<string, StorageFailed, Scope.Scope> =>
  Effect.acquireRelease(
    storage(`write to ${parent}`, async () => {
      await mkdir(parent, { recursive: true })
      return mkdtemp(path.join(parent, ".work-"))
    }),
    (folder) => Effect.promise(() => rm(folder, { recursive: true, force: true })),
  )

export const freshCache: Effect.Effect<Cache, StorageFailed, Scope.Scope> = Effect.suspend(() =>
  Effect.map(workFolder(usersCache().folder), (folder) => ({ folder, fresh: true })),
)

export const mountOf = (runtime: Runtime): string => `/opt/${runtime.name}`

/** A folder of this name exists only once it is whole. */
export const builtAt = (cache: Cache, { name, source, pins }: Runtime): string =>
  path.join(cache.folder, `${name}-${hexOf(hashOfJson([source, pins])).slice(0, 32)}`)

const PINS_FILE = ".pins"

const fromConda = (runtime: Runtime, work: string, cache: Cache): Effect.Effect<unknown, LabBootFailed> =>
  runTool(
    [
      ...["micromamba", "create", "--yes", "--no-deps", "--override-channels", "--channel", "conda-forge"],
      ...["--prefix", path.join(work, "root"), "--relocate-prefix", mountOf(runtime), ...runtime.pins.map(lineOf)],
    ],
    {
      doing: `build the runtime ${runtime.name}, since a package in ${runtime.lock} is not served or has another hash`,
      remedy: `Check the pins in ${runtime.lock}.`,
      install: "Install micromamba, the package manager of conda-forge, and put it on PATH.",
    },
    { env: cache.fresh ? { CONDA_PKGS_DIRS: path.join(work, "packages") } : {} },
  )

export const buildRuntime = (cache: Cache, runtime: Runtime): Effect.Effect<void, LabBootFailed | StorageFailed> =>
  Effect.gen(function* () {
    const built = builtAt(cache, runtime)
    if (existsSync(built)) return
    yield* Effect.log(`Building ${runtime.name} from ${runtime.lock}`)
    const work = yield* workFolder(cache.folder)
    const root = path.join(work, "root")
    yield* runtime.source === "conda" ? fromConda(runtime, work, cache) : fromDebian(runtime, work)
    // The sandbox runs as another user than the one who builds.
    yield* runTool(["chmod", "-R", "a+rX", root], {
      doing: `open up ${root}`,
      remedy: "Mend that folder's permissions.",
    })
    yield* storage(`keep ${built}`, async () => {
      await writeFile(path.join(root, PINS_FILE), runtime.pins.map(lineOf).join("\n"))
      await rename(root, built).catch((error) => {
        // Another build of the same pins may have come first.
        if (!existsSync(built)) throw error
      })
    })
  }).pipe(Effect.scoped)

/** The pin whose package an earlier build found to have another hash. */
const wrongHash = async (cache: Cache, { pins, lock }: Runtime): Promise<string | undefined> => {
  for (const build of (await readdir(cache.folder).catch(orAbsent)) ?? []) {
    const known = (await readFile(path.join(cache.folder, build, PINS_FILE), "utf8").catch(orAbsent)) ?? ""
    for (const line of known.split("\n")) {
      const pin = pins.find((pin) => line.startsWith(`${pin.spec}[`) && line !== lineOf(pin))
      if (pin !== undefined) return `${lock} pins the hash ${pin.sha256}, but the package is ${line}.`
    }
  }
  return undefined
}

export const mustBeBuilt = (
  cache: Cache,
  stack: string,
  runtime: Runtime,
): Effect.Effect<void, LabBootFailed | StorageFailed> =>
  existsSync(builtAt(cache, runtime))
    ? Effect.void
    : Effect.flatMap(
        storage(`read ${cache.folder}`, () => wrongHash(cache, runtime)),
        (wrong) =>
          new LabBootFailed({
            detail: wrong ?? `The runtime ${runtime.name} is not built for the hashes in ${runtime.lock}.`,
            remedy: `${wrong === undefined ? "Run" : "Mend the pin, then run"} \`harness lab build ${stack}\`.`,
          }),
      )
