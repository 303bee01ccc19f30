import { createHash } from "node:crypto"
import { createReadStream } from "node:fs"
import * as fs from "node:fs/promises"
import path from "node:path"
import { sha256 } from "../../kernel/model/hash.ts"
import { byCodeUnit } from "../../kernel/model/text.ts"
import { PARTIAL, syncFolder } from "../objects/disk.ts"
import { modeOf } from "./layout.ts"

export interface FolderEntry {
  /** From the top of the folder, with forward slashes. */
  readonly name: string
  readonly kind: "file" | "folder" | "other"
}

/** Everything under `folder`, sorted. A symbolic link is `other`, and is never followed. */
export const entriesOf = async (folder: string, prefix = ""): Promise<Array<FolderEntry>> => {
  const entries: Array<FolderEntry> = []
  for (const entry of await fs.readdir(path.join(folder, prefix), { withFileTypes: true })) {
    const name = prefix + entry.name
    entries.push({ name, kind: entry.isFile() ? "file" : entry.isDirectory() ? "folder" : "other" })
    if (entry.isDirectory()) for (const inner of await entriesOf(folder, `${name}/`)) entries.push(inner)
  }
  return entries.sort((a, b) => byCodeUnit(a.name, b.name))
}

export const filesOf = async (folder: string): Promise<Array<string>> =>
  (await entriesOf(folder)).filter(({ kind }) => kind === "file").map(({ name }) => name)

export const hashOfFile = async (file: string): Promise<string> => {
  const hash = createHash("sha256")
  for await (const chunk of createReadStream(file, { highWaterMark: 256 * 1024 })) hash.update(chunk as Buffer)
  return `sha256:${hash.digest("hex")}`
}

/** Writes one file durably, and gives its hash. */
export const writeHashed = async (folder: string, name: string, content: string | Uint8Array): Promise<string> => {
  await fs.writeFile(path.join(folder, name), content, { mode: modeOf(name), flush: true })
  return sha256(content)
}

const copyDurably = async (from: string, to: string): Promise<void> => {
  for (const name of await filesOf(from)) {
    await fs.mkdir(path.dirname(path.join(to, name)), { recursive: true })
    await writeHashed(to, name, await fs.readFile(path.join(from, name)))
    await syncFolder(path.dirname(path.join(to, name)))
  }
}

/** Makes `from` appear whole at `to`. No rename crosses disks, so there it is first copied to `to`'s own. */
export const moveFolder = async (from: string, to: string): Promise<void> => {
  await fs.mkdir(path.dirname(to), { recursive: true })
  try {
    await fs.rename(from, to)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error
    await copyDurably(from, to + PARTIAL)
      .then(() => fs.rename(to + PARTIAL, to))
      .finally(() => removeFolder(to + PARTIAL))
    await removeFolder(from)
  }
  await syncFolder(path.dirname(to))
}

export const removeFolder = (folder: string): Promise<void> =>
  fs.rm(folder, { recursive: true, force: true, maxRetries: 3 })
