import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { appendFile, mkdir, readFile } from "node:fs/promises"
import path from "node:path"
import writeFileAtomic from "write-file-atomic"
import { type InvalidInput, newerFormat, type StorageFailed } from "../../kernel/model/failure.ts"
import { type Hash, hexOf } from "../../kernel/model/hash.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import { LABEL } from "./advisory.ts"

const VERSION = 1

const decodeStored = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ version: Schema.Number, text: Schema.optional(Schema.String) })),
)

const fileOf = (folder: string, key: Hash): string => path.join(folder, `${hexOf(key)}.json`)

/** A damaged note reads as none, and is asked for again. */
export const readNote = (folder: string, key: Hash): Effect.Effect<string | undefined, InvalidInput | StorageFailed> =>
  Effect.gen(function* () {
    const file = fileOf(folder, key)
    const stored = Option.getOrUndefined(
      decodeStored(yield* storage(`read ${file}`, () => readFile(file, "utf8").catch(orAbsent))),
    )
    if (stored !== undefined && stored.version > VERSION) return yield* newerFormat(file, stored.version, VERSION)
    return stored?.text
  })

export interface Call {
  readonly at: string
  readonly model: string
  readonly counterexample: Hash
  readonly inputTokens: number | null
  readonly outputTokens: number | null
}

/** Logs a call's usage, and keeps its text if it gave any. */
export const keepNote = (folder: string, call: Call, text: string): Effect.Effect<void, StorageFailed> =>
  storage(`write to ${folder}`, async () => {
    await mkdir(folder, { recursive: true })
    await appendFile(path.join(folder, "usage.ndjson"), `${JSON.stringify({ version: VERSION, ...call })}\n`)
    const note = JSON.stringify({ version: VERSION, label: LABEL, model: call.model, text })
    if (text !== "") await writeFileAtomic(fileOf(folder, call.counterexample), `${note}\n`)
  })
