import * as Effect from "effect/Effect"
import { mkdir, open, realpath, stat } from "node:fs/promises"
import path from "node:path"
import { InvalidInput, type StorageFailed } from "../../../kernel/model/failure.ts"
import { orAbsent, storage } from "../../../kernel/model/storage.ts"

const SQLITE = "SQLite format 3\0"

const whatStandsAt = async (file: string): Promise<string | undefined> => {
  const stats = await stat(file).catch(orAbsent)
  if (stats === undefined) return undefined
  if (!stats.isFile()) return stats.isDirectory() ? "a folder" : "a device or a pipe"
  const handle = await open(file)
  const { buffer } = await handle.read({ buffer: Buffer.alloc(SQLITE.length) }).finally(() => handle.close())
  return buffer.toString() === SQLITE ? "a database" : undefined
}

/** The path to rename a finished file to, with its folder made. A rename would destroy a device, a link or a database. */
export const destinationOf = (file: string): Effect.Effect<string, InvalidInput | StorageFailed> =>
  Effect.gen(function* () {
    const standing = yield* storage(`write ${file}`, () => whatStandsAt(file))
    if (standing !== undefined)
      return yield* new InvalidInput({ problem: `${file} is ${standing}.`, next: "Name a file to write." })
    return yield* storage(`write ${file}`, async () => {
      await mkdir(path.dirname(file), { recursive: true })
      return (await realpath(file).catch(orAbsent)) ?? file
    })
  })
