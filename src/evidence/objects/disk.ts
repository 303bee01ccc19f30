import * as Effect from "effect/Effect"
import { randomUUID } from "node:crypto"
import { createReadStream } from "node:fs"
import * as fs from "node:fs/promises"
import path from "node:path"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import type { Content, Listing, LocalObjects } from "./object-store.ts"

/** Ends the name of a file that is still being written, or whose writer was killed. */
export const PARTIAL = ".partial"

const withFile = async <A>(file: string, flags: string, use: (handle: fs.FileHandle) => Promise<A>): Promise<A> => {
  const handle = await fs.open(file, flags)
  try {
    return await use(handle)
  } finally {
    await handle.close()
  }
}

/** A file's name is durable only once its folder is. Windows cannot open a folder, and has no need to. */
export const syncFolder = async (folder: string): Promise<void> => {
  if (process.platform !== "win32") await withFile(folder, "r", (handle) => handle.sync())
}

/** Writes `content` beside `file`, and lets `commit` give it that name. */
const staged = async (file: string, content: Content, commit: (from: string) => Promise<boolean>): Promise<boolean> => {
  const partial = `${file}.${randomUUID()}${PARTIAL}`
  await fs.mkdir(path.dirname(file), { recursive: true })
  try {
    await withFile(partial, "wx", async (handle) => {
      await fs.writeFile(handle, "file" in content ? createReadStream(content.file) : content)
      await handle.sync()
    })
    const committed = await commit(partial)
    await syncFolder(path.dirname(file))
    return committed
  } finally {
    await fs.rm(partial, { force: true })
  }
}

const removePartials = async (folder: string, prefix: string): Promise<void> => {
  for (const name of (await fs.readdir(folder).catch(orAbsent)) ?? []) {
    if (name.startsWith(prefix) && name.endsWith(PARTIAL)) {
      await fs.rm(path.join(folder, name), { force: true })
    }
  }
}

/** What a killed writer left of `file` is an earlier copy of it. */
const removeCopies = (file: string): Promise<void> => removePartials(path.dirname(file), `${path.basename(file)}.`)

const revisionOf = async (file: string): Promise<string | undefined> => {
  const stats = await fs.stat(file, { bigint: true }).catch(orAbsent)
  return stats && `${stats.ino}-${stats.size}-${stats.mtimeNs}`
}

const listFolder = async (folder: string): Promise<Listing> => {
  const listing = { objects: [] as Array<string>, folders: [] as Array<string> }
  for (const entry of (await fs.readdir(folder, { withFileTypes: true }).catch(orAbsent)) ?? []) {
    const target = entry.isSymbolicLink() ? await fs.stat(path.join(folder, entry.name)).catch(orAbsent) : entry
    if (target?.isDirectory()) listing.folders.push(entry.name)
    else if (!entry.name.endsWith(PARTIAL)) listing.objects.push(entry.name)
  }
  return { objects: listing.objects.sort(), folders: listing.folders.sort() }
}

const unlessTaken = (error: NodeJS.ErrnoException): false => {
  if (error.code !== "EEXIST") throw error
  return false
}

/** Objects as files under `root`. Processes that `replace` objects take turns under a lock of their own. */
export const diskObjects = (root: string): LocalObjects => {
  const locate = (key: string): string => path.join(root, key)
  const at = <A>(verb: string, key: string, work: (file: string) => Promise<A>): ReturnType<typeof storage<A>> =>
    // A write cannot be called off, so an interruption waits for it.
    Effect.uninterruptible(storage(`${verb} ${locate(key)}`, () => work(locate(key))))
  return {
    locate,
    put: (key, content) =>
      at("write", key, (file) => staged(file, content, (from) => fs.link(from, file).then(() => true, unlessTaken))),
    read: (key) => at("read", key, (file) => fs.readFile(file).catch(orAbsent)),
    stream: (key) => at("read", key, async (file) => (await fs.open(file).catch(orAbsent))?.createReadStream()),
    list: (folder) => at("list", folder, listFolder),
    revision: (key) => at("read", key, revisionOf),
    replace: (key, content, revision) =>
      at("rewrite", key, async (file) => {
        await removeCopies(file)
        return staged(file, content, async (from) => {
          if ((await revisionOf(file)) !== revision) return false
          await fs.rename(from, file)
          return true
        })
      }),
    remove: (key) =>
      at("remove", key, async (file) => {
        await removeCopies(file)
        await fs.rm(file, { recursive: true, force: true })
      }),
    sweep: (key) => at("sweep", key, (folder) => removePartials(folder, "")),
    extend: (key, length, bytes) =>
      at("write", key, async (file) => {
        if (length === 0) await fs.mkdir(path.dirname(file), { recursive: true })
        await fs.truncate(file, length).catch(orAbsent)
        await fs.appendFile(file, bytes, { flush: true })
        if (length === 0) await syncFolder(path.dirname(file))
      }),
  }
}
