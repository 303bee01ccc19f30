import type { Dirent } from "node:fs"
import { readdir, realpath, stat } from "node:fs/promises"
import path from "node:path"
import { glob } from "tinyglobby"

/** What a folder holds: each name, and whether it is a folder too. */
export type Disk = (folder: string) => Promise<ReadonlyArray<readonly [name: string, isFolder: boolean]>>

/** A path, and each folder above it. */
export const lineage = (file: string): Array<string> =>
  path.dirname(file) === file ? [file] : [file, ...lineage(path.dirname(file))]

const isAbsent = (error: unknown): boolean => /^(?:ENOENT|ENOTDIR|ELOOP)$/.test((error as { code: string }).code)

/** Undefined for what holds no bytes: a socket, a pipe, or a link that leads nowhere or back up. */
const isFolder = async (folder: string, entry: Dirent): Promise<boolean | undefined> => {
  if (!entry.isSymbolicLink()) return entry.isDirectory() || (entry.isFile() ? false : undefined)
  const link = path.join(folder, entry.name)
  try {
    const target = await stat(link)
    if (!target.isDirectory()) return target.isFile() ? false : undefined
    const [real, ...above] = await Promise.all(lineage(link).map((each) => realpath(each)))
    return above.includes(real!) ? undefined : true
  } catch (error) {
    // As a file it fails when it is read, and so only if a pattern takes it.
    return isAbsent(error) && !link.includes("\ufffd") ? undefined : false
  }
}

/** Follows links, and fails on a folder that it cannot list. */
export const realDisk: Disk = async (folder) => {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
    if (isAbsent(error) && !folder.includes("\ufffd")) return []
    throw error
  })
  const kinds = await Promise.all(entries.map((entry) => isFolder(folder, entry)))
  return entries.flatMap(({ name }, at) => (kinds[at] === undefined ? [] : [[name, kinds[at]] as const]))
}

/** A disk that holds only `files`. Globbing it gives a pattern its usual meaning for a file that was deleted. */
export const diskOf = (files: Iterable<string>): Disk => {
  const folders = new Map<string, Set<string>>()
  for (const file of files) {
    for (const each of lineage(file).slice(0, -1))
      folders.set(path.dirname(each), (folders.get(path.dirname(each)) ?? new Set<string>()).add(each))
  }
  return async (folder) => [...(folders.get(folder) ?? [])].map((file) => [path.basename(file), folders.has(file)])
}

// No wildcard matches a line break, so the matcher is shown a noncharacter in its place.
const BREAKS = "\n\r\u2028\u2029"
const hidden = (name: string): string =>
  name.replace(/[\n\r\u2028\u2029]/g, (found) => String.fromCharCode(0xfdd0 + BREAKS.indexOf(found)))
const restored = (name: string): string =>
  name.replace(/[\ufdd0-\ufdd3]/g, (found) => BREAKS[found.charCodeAt(0) - 0xfdd0]!)

/**
 * Every file that a pattern matches, or a failure. The library's own walk passes over a folder that it cannot list, and
 * over some links inside linked folders, and a hash must not.
 */
export const filesOn = async (
  disk: Disk,
  root: string,
  pattern: string,
  ignore: ReadonlyArray<string>,
): Promise<Array<string>> => {
  const failures: Array<unknown> = []
  const entryOf = ([name, holdsMore]: readonly [string, boolean]): object => ({
    name: hidden(name),
    isFile: () => !holdsMore,
    isDirectory: () => holdsMore,
    isSymbolicLink: () => false,
  })
  const list = (folder: string, _: unknown, done: (error: null, entries: Array<object>) => void): void =>
    void disk(path.resolve(restored(folder))).then(
      (entries) => done(null, entries.map(entryOf)),
      (failure) => (failures.push(failure), done(null, [])),
    )
  const files = await glob(pattern, { cwd: root, dot: true, ignore, fs: { readdir: list as never } })
  if (failures.length > 0) throw failures[0]
  return files.map(restored)
}
