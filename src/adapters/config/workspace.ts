import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync } from "node:fs"
import { mkdir, writeFile } from "node:fs/promises"
import path from "node:path"
import { InvalidInput, type StorageFailed } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import type { Settings } from "../../kernel/settings/settings.ts"
import { authorIn } from "./author.ts"
import { decodeSettings } from "./decode.ts"
import { loadModule } from "./module.ts"
import { hashSources, stampSources } from "./sources.ts"

export const CONFIG_FILE = "harness.config.ts"

/** The nearest folder, from `start` upwards, that has a configuration. */
export const findRoot = (start: string): string | undefined => {
  if (existsSync(path.join(start, CONFIG_FILE))) return start
  return path.dirname(start) === start ? undefined : findRoot(path.dirname(start))
}

const makeLocal = (root: string): Effect.Effect<string, StorageFailed> => {
  const local = path.join(root, ".harness")
  return storage(`make ${local}`, async () => {
    await mkdir(local, { recursive: true, mode: 0o700 })
    const ignore = path.join(local, ".gitignore")
    if (!existsSync(ignore)) await writeFile(ignore, "*\n")
    return local
  })
}

/** A workspace at `root` with settings that are already decoded. */
export const makeWorkspace = (root: string, settings: Settings): Effect.Effect<Workspace["Type"]> =>
  Effect.gen(function* () {
    return {
      root,
      settings,
      local: yield* Effect.cached(makeLocal(root)),
      author: yield* Effect.cached(authorIn(root)),
      candidateHash: ({ adapterSettings: { candidate } }) => hashSources(root, candidate.sources, candidate.decide),
      candidateStamps: (unit) => stampSources(root, unit.adapterSettings.candidate.sources),
    }
  })

/** The workspace that holds the folder `start`. */
export const workspaceLayer = (start: string = process.cwd()): Layer.Layer<Workspace, InvalidInput> =>
  Layer.effect(
    Workspace,
    Effect.gen(function* () {
      const root = findRoot(path.resolve(start))
      if (root === undefined) {
        const misnamed = ["js", "mjs", "cjs", "mts"]
          .map((extension) => CONFIG_FILE.replace(/ts$/, extension))
          .find((name) => existsSync(path.join(start, name)))
        return yield* new InvalidInput({
          problem: `There is no ${CONFIG_FILE} in this folder or above it.`,
          next: misnamed ? `Give ${misnamed} that name: it may hold JavaScript.` : "Run `harness init` to write one.",
        })
      }
      // Loading fills a cache there. In a folder that cannot be written, it does without.
      yield* Effect.ignore(makeLocal(root))
      const loaded = yield* loadModule(root, CONFIG_FILE)
      if (!("default" in loaded || "adapters" in loaded)) {
        return yield* new InvalidInput({
          problem: `${CONFIG_FILE} has no default export.`,
          next: "Write it as `export default { adapters: { … } }`.",
        })
      }
      return yield* makeWorkspace(root, yield* decodeSettings(loaded["default"]))
    }),
  )
