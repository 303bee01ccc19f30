import { randomUUID } from "node:crypto"
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises"
import path from "node:path"
import { orAbsent } from "./storage.ts"

/**
 * The text of a private file, which `make` fills if there is none. Processes that race all get the winner's text,
 * whole: a hard link appears with its content and, unlike a rename, never replaces.
 */
export const readOrCreate = async (file: string, make: () => string): Promise<string> => {
  const present = await readFile(file, "utf8").catch(orAbsent)
  if (present !== undefined) return present
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 })
  const draft = `${file}.${randomUUID()}`
  try {
    await writeFile(draft, make(), { mode: 0o600, flush: true })
    await link(draft, file)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error
  } finally {
    await rm(draft, { force: true })
  }
  return readFile(file, "utf8")
}
