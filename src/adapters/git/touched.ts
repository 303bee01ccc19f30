import * as Effect from "effect/Effect"
import { realpath } from "node:fs/promises"
import path from "node:path"
import type { InvalidInput, StorageFailed } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"
import { type Disk, diskOf, lineage } from "../config/disk.ts"
import { matchSources } from "../config/sources.ts"
import type { Changes } from "./changes.ts"

/** Whether a candidate's sources are among the changes. Git cannot tell for sources that it ignores, or that are missing. */
export const touched = (
  workspaceRoot: string,
  patterns: ReadonlyArray<string>,
  { changed, watched }: Changes,
): Effect.Effect<"changed" | "unchanged" | "unknown", InvalidInput | StorageFailed> =>
  Effect.gen(function* () {
    const root = yield* storage(`read ${workspaceRoot}`, () => realpath(workspaceRoot))
    const matches = (disk?: Disk): Effect.Effect<Array<Array<string>>, InvalidInput> =>
      Effect.forEach(
        patterns.filter((pattern) => !pattern.startsWith("!")),
        (pattern) => matchSources(root, patterns, pattern, disk),
      )
    if ((yield* matches(diskOf(changed))).some((files) => files.length > 0)) return "changed"

    // The hash follows links and enters submodules. Git names a link's target, and only the submodule itself.
    const present = yield* matches()
    const files = present.flat().map((file) => path.resolve(root, file))
    const targets = yield* storage("follow the sources' links", () => Promise.all(files.map((file) => realpath(file))))
    const names = [...new Set([...files, ...targets].flatMap(lineage))]
    if (names.some((name) => changed.has(name))) return "changed"
    return present.every(({ length }) => length > 0) && names.some((name) => watched.has(name))
      ? "unchanged"
      : "unknown"
  })
