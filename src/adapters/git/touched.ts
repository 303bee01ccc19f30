import * as Effect from "effect/Effect"
import { realpath } from "node:fs/promises"
import path from "node:path"
import type { GlobOptions } from "tinyglobby"
import type { StorageFailed } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"
import { matchSources } from "../config/sources.ts"
import type { Changes } from "./changes.ts"

/** A path, and each folder above it. */
const lineage = (file: string): Array<string> =>
  path.dirname(file) === file ? [file] : [file, ...lineage(path.dirname(file))]

/** A disk that holds only `files`. Globbing it gives a pattern its usual meaning for a file that was deleted. */
const diskOf = (files: Iterable<string>): GlobOptions["fs"] => {
  const folders = new Map<string, Set<string>>()
  for (const file of files) {
    for (const each of lineage(file).slice(0, -1))
      folders.set(path.dirname(each), (folders.get(path.dirname(each)) ?? new Set<string>()).add(each))
  }
  const entryOf = (file: string): object => ({
    name: path.basename(file),
    isFile: () => !folders.has(file),
    isDirectory: () => folders.has(file),
    isSymbolicLink: () => false,
  })
  const readdir = (folder: string, _: unknown, done: (error: null, entries: Array<object>) => void): void =>
    process.nextTick(done, null, [...(folders.get(path.resolve(folder)) ?? [])].map(entryOf))
  return { readdir } as GlobOptions["fs"]
}

/** Whether a candidate's sources are among the changes. Git cannot tell for sources that it ignores, or that are missing. */
export const touched = (
  workspaceRoot: string,
  patterns: ReadonlyArray<string>,
  { changed, watched }: Changes,
): Effect.Effect<"changed" | "unchanged" | "unknown", StorageFailed> =>
  Effect.gen(function* () {
    const root = yield* storage(`read ${workspaceRoot}`, () => realpath(workspaceRoot))
    const matches = (fs?: GlobOptions["fs"]): Effect.Effect<Array<Array<string>>, StorageFailed> =>
      Effect.forEach(
        patterns.filter((pattern) => !pattern.startsWith("!")),
        (pattern) => matchSources(root, patterns, pattern, fs),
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
