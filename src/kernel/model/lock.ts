import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { mkdir } from "node:fs/promises"
import path from "node:path"
import type { StorageFailed } from "./failure.ts"
import { storage } from "./storage.ts"

// Node has no file locks, and a lock file outlives a killed process. An exclusive transaction on an empty SQLite
// database is the operating system's own lock, which ends with its process.

/** Gives the function that releases the lock, or undefined if it is held. */
const acquire = async (file: string): Promise<(() => void) | undefined> => {
  const { default: Database } = await import("libsql")
  await mkdir(path.dirname(file), { recursive: true })
  const database = new Database(file)
  try {
    database.exec("PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
    return () => void database.close()
  } catch (error) {
    database.close()
    if ((error as { readonly code?: string }).code !== "SQLITE_BUSY") throw error
    return undefined
  }
}

/** Holds `file` until the scope closes. False if another holds it, in this process or any other. */
export const tryLock = (file: string): Effect.Effect<boolean, StorageFailed, Scope.Scope> =>
  Effect.acquireRelease(
    storage(`lock ${file}`, () => acquire(file)),
    (release) => Effect.sync(() => release?.()),
  ).pipe(Effect.map((release) => release !== undefined))

/** Waits for its turn, then holds `file` until the scope closes. */
export const lock = (file: string): Effect.Effect<void, StorageFailed, Scope.Scope> =>
  Effect.gen(function* () {
    while (!(yield* tryLock(file))) yield* Effect.sleep("50 millis")
  })
