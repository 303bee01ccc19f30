import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import * as fs from "node:fs/promises"
import { hostname } from "node:os"
import path from "node:path"
import type { StorageFailed } from "../../kernel/model/failure.ts"
import { hexOf, sha256 } from "../../kernel/model/hash.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { removeFolder } from "./folder.ts"

// A folder under .harness/staging/ carries its owner in its name: `<run>.<host>.<pid>.<nonce>`. That name is the
// lock. Taking over a dead owner's folder is a rename, which only one process can win, and needs no stale period.

/** How long after its last segment a killed run can be continued. */
export const RESUME_WINDOW_MS = 15 * 60_000

/** Whether a process of another host lives cannot be asked, and a pid can come round again. */
const OWNER_PATIENCE_MS = 24 * 3_600_000

/** Inside a staging folder, the bundle while segments can still be added. */
export const OPEN = "open"

const NONE = "none"
const RELEASED = 0

const tag = (text?: string): string => (text === undefined ? NONE : hexOf(sha256(text)).slice(0, 24))

const nameOf = (resumeKey: string | undefined, pid: number): string =>
  [tag(resumeKey), tag(hostname()), pid, randomUUID()].join(".")

const isRunning = (pid: number): boolean => {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM"
  }
}

/** False if another process took or removed it first. */
const takeOver = (from: string, to: string): Promise<boolean> =>
  fs.rename(from, to).then(
    () => true,
    (error: NodeJS.ErrnoException) => orAbsent(error) ?? false,
  )

/** Removes a staging folder. It is renamed first, so that its owner, or a run that continues it, never sees half. */
export const discard = async (folder: string): Promise<void> => {
  const doomed = path.join(path.dirname(folder), nameOf(undefined, RELEASED))
  if (await takeOver(folder, doomed)) await removeFolder(doomed)
}

const isResumable = (folder: string): boolean =>
  !path.basename(folder).startsWith(NONE) && existsSync(path.join(folder, OPEN))

interface Staged {
  readonly folder: string
  readonly run?: string
  readonly isAbandoned: boolean
}

/** Removes what no run can continue, and gives the rest. */
const sweep = async (root: string): Promise<Array<Staged>> => {
  const staged: Array<Staged> = []
  for (const name of (await fs.readdir(root).catch(orAbsent)) ?? []) {
    const [run, host, pid] = name.split(".")
    const folder = path.join(root, name)
    const segments = path.join(folder, OPEN, "fixtures")
    const stats = await fs.stat(existsSync(segments) ? segments : folder).catch(orAbsent)
    if (stats === undefined) continue
    const idleMs = Date.now() - stats.mtimeMs
    const isDead = Number(pid) === RELEASED || (host === tag(hostname()) && !isRunning(Number(pid)))
    const isAbandoned = isDead || idleMs > OWNER_PATIENCE_MS
    if (isAbandoned && (idleMs > RESUME_WINDOW_MS || !isResumable(folder))) await discard(folder)
    else staged.push({ folder, run, isAbandoned })
  }
  return staged
}

const claim = async (root: string, resumeKey?: string): Promise<string> => {
  const mine = path.join(root, nameOf(resumeKey, process.pid))
  let isContinued = false
  for (const { folder, run, isAbandoned } of await sweep(root)) {
    if (!isAbandoned || run !== tag(resumeKey)) continue
    // A second leftover of the same inputs would otherwise be continued by the run after this one.
    if (isContinued) await discard(folder)
    else isContinued = await takeOver(folder, mine)
  }
  await fs.mkdir(mine, { recursive: true })
  return mine
}

const release = (folder: string, resumeKey?: string): Promise<unknown> =>
  isResumable(folder)
    ? takeOver(folder, path.join(path.dirname(folder), nameOf(resumeKey, RELEASED)))
    : removeFolder(folder)

const stagingRoot = Effect.flatMap(Workspace, ({ local }) => Effect.map(local, (at) => path.join(at, "staging")))

/**
 * A folder of this scope's own. With a `resumeKey` it may be one that an earlier run left, and is itself left for a
 * later one as long as it holds `OPEN`.
 */
export const stagingFolder = (resumeKey?: string): Effect.Effect<string, StorageFailed, Workspace | Scope.Scope> =>
  Effect.flatMap(stagingRoot, (root) =>
    Effect.acquireRelease(
      storage(`make a folder in ${root}`, () => claim(root, resumeKey)),
      // What cannot be removed now is swept once this process has ended.
      (folder) => Effect.ignore(storage(`release ${folder}`, () => release(folder, resumeKey))),
    ),
  )

/** The folders of runs that are under way or can be continued. Any other leftover is removed. */
export const listStaged: Effect.Effect<Array<string>, StorageFailed, Workspace> = Effect.flatMap(stagingRoot, (root) =>
  storage(`list ${root}`, async () => (await sweep(root)).map(({ folder }) => folder)),
)
