import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { appendFile, mkdir, readFile } from "node:fs/promises"
import path from "node:path"
import { type Failure, InvalidInput, newerFormat } from "../../kernel/model/failure.ts"
import { hashOfJson } from "../../kernel/model/hash.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import { byCodeUnit } from "../../kernel/model/text.ts"
import type { MaskingSettings } from "../../kernel/settings/masking.ts"

/** Goes up whenever the built-in rules mask anything differently. That voids every sign-off. */
export const BUILT_IN_RULES = 1

const FORMAT = 1

const SignOff = Schema.Struct({
  class: Schema.String,
  by: Schema.String,
  reason: Schema.String,
  at: Schema.String,
  /** Bodies that cannot be inspected are kept whole. */
  keepBinary: Schema.Boolean,
  rulesHash: Schema.String,
})
export type SignOff = typeof SignOff.Type

/** Covers what is masked. The order of the lists and the wording of a reason change nothing. */
export const rulesHashOf = ({ fields = [], exempt = [] }: MaskingSettings = {}): string =>
  hashOfJson({
    builtIn: BUILT_IN_RULES,
    fields: [...new Set(fields)].sort(byCodeUnit),
    exempt: [...new Set(exempt.map(({ field }) => field))].sort(byCodeUnit),
  })

/** From the workspace's root. */
export const signOffFile = (adapter: string): string => path.join("fixtures", adapter, "sign-offs.jsonl")

const readText = (file: string): Effect.Effect<string, Failure> =>
  storage(`read ${file}`, async () => new TextDecoder().decode(await readFile(file).catch(orAbsent)))

const decodeLine = (line: string, where: string): Either.Either<SignOff, InvalidInput> => {
  const damaged = (): InvalidInput =>
    new InvalidInput({
      problem: `${where} is not a sign-off.`,
      next: "Restore the file from version control, or remove the line and run `harness mask approve` again.",
    })
  return Either.gen(function* () {
    const entry = yield* Either.try({ try: () => JSON.parse(line) as { version?: unknown } | null, catch: damaged })
    const version = entry?.version
    if (typeof version !== "number") return yield* Either.left(damaged())
    if (version > FORMAT) return yield* Either.left(newerFormat(where, version, FORMAT))
    return yield* Either.mapLeft(Schema.decodeUnknownEither(SignOff)(entry), damaged)
  })
}

/** An adapter's sign-offs, oldest first. */
export const readSignOffs = (root: string, adapter: string): Effect.Effect<ReadonlyArray<SignOff>, Failure> =>
  Effect.flatMap(readText(path.join(root, signOffFile(adapter))), (text) =>
    Either.all(
      text
        .split(/\r\n?|\n/)
        .flatMap((line, at) =>
          line.trim() === "" ? [] : [decodeLine(line, `Line ${at + 1} of ${signOffFile(adapter)}`)],
        ),
    ),
  )

export const appendSignOff = (root: string, adapter: string, signOff: SignOff): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const file = path.join(root, signOffFile(adapter))
    const newline = /[^\n]$/.test(yield* readText(file)) ? "\n" : ""
    yield* storage(`write ${file}`, async () => {
      await mkdir(path.dirname(file), { recursive: true })
      await appendFile(file, `${newline}${JSON.stringify({ version: FORMAT, ...signOff })}\n`, { flush: true })
    })
  })
