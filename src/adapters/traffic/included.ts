import { readFileSync, realpathSync, statSync } from "node:fs"
import path from "node:path"
import { inMebibytes, LIMITS } from "../../kernel/model/limits.ts"
import { Unusable } from "./draft.ts"
import type { TrafficFile } from "./file.ts"

const isInside = (folder: string, file: string): boolean =>
  path.relative(realpathSync(folder), file).split(path.sep)[0] !== ".."

const regularFile = (name: string): { real: string; size: number } | undefined => {
  try {
    const stats = statSync(name)
    return stats.isFile() ? { real: realpathSync(name), size: stats.size } : undefined
  } catch {
    return undefined
  }
}

/**
 * Finds a file that an entry names, by its path from the traffic file or from the current folder. It must lie under one of
 * the two, so that a traffic file from elsewhere cannot have the user's other files sent and recorded.
 */
export const locate = (from: TrafficFile, name: string): string => {
  const folders = [path.dirname(path.resolve(from.path)), process.cwd()]
  const found = folders.map((folder) => regularFile(path.resolve(folder, name))).find((file) => file !== undefined)
  if (found === undefined) throw new Unusable("it names a file that is not there")
  if (!folders.some((folder) => isInside(folder, found.real))) {
    throw new Unusable("it names a file outside both the traffic file's folder and the current one")
  }
  if (found.size > LIMITS.bodyBytes) throw new Unusable(`it names a file larger than ${inMebibytes(LIMITS.bodyBytes)}`)
  return found.real
}

export const included = (from: TrafficFile, name: string): Buffer => {
  const real = locate(from, name)
  try {
    return readFileSync(real)
  } catch {
    throw new Unusable("it names a file that may not be read")
  }
}
