import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { readFile } from "node:fs/promises"
import path from "node:path"
import { constants, gunzipSync } from "node:zlib"
import type { Answer } from "../../kernel/model/answer.ts"
import type { Failure } from "../../kernel/model/failure.ts"
import type { FixtureSet } from "../../kernel/model/fixture-set.ts"
import { type Fixture, isTombstone } from "../../kernel/model/fixture.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { unpackLines, unpackSegment } from "../fixtures/segment.ts"
import { decodeAnswers } from "./answers.ts"
import { filesOf } from "./folder.ts"
import { ARCHIVE_SUFFIX, segmentOf } from "./layout.ts"
import { openBundle, refuseDamage } from "./open.ts"
import { readBasis } from "./reader.ts"
import { readSeal } from "./seal.ts"
import type { BundleRef } from "./shelf.ts"

// What a bundle holds, for searching it. No hash is checked: a file that was planted or torn has to be seen too.

export type Content =
  | { readonly file: string; readonly fixture: Fixture; readonly answers: ReadonlyArray<Answer> }
  | { readonly file: string; readonly text: string }

/** The folder with a bundle's files, whatever state they are in. */
export const folderOf = ({ kind, location }: BundleRef): Effect.Effect<string, Failure, Scope.Scope> =>
  kind === "published" ? Effect.mapError(openBundle(location), refuseDamage(location)) : Effect.succeed(location)

const RECORDED = /\.recorded(?=\.ndjson\.gz$)/
const ANSWERS = /\.answers(?=\.ndjson\.gz$)/

/** A file's text. Of gzip that is cut short, as much as there is. */
export const textOfFile = (file: string, bytes: Buffer): string =>
  (file.endsWith(".gz") ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes).toString()

const textIn = async (folder: string, file: string): Promise<Array<Content>> => {
  const bytes = await readFile(path.join(folder, file)).catch(orAbsent)
  return bytes === undefined ? [] : [{ file, text: textOfFile(file, bytes) }]
}

const segmentIn = async (folder: string, file: string): Promise<Array<Content>> => {
  const answersFile = file.replace(RECORDED, ".answers")
  const read = (name: string): Promise<Buffer> => readFile(path.join(folder, name))
  const entries = await read(file)
    .then(unpackSegment)
    .catch(() => undefined)
  const answers = await read(answersFile)
    .then(async (packed) => entries && Object.values(decodeAnswers(entries, await unpackLines(packed))))
    .catch(() => undefined)
  const fixtures = entries?.flatMap((fixture, at): Array<Content> => {
    const given: Array<Answer> = (answers ?? []).map((side) => side[at])
    return isTombstone(fixture)
      ? [{ file: answersFile, text: JSON.stringify(given) }]
      : [{ file, fixture, answers: given }]
  })
  // What does not decode is still searched, as text.
  return [...(fixtures ?? (await textIn(folder, file))), ...(answers ? [] : await textIn(folder, answersFile))]
}

/** Each fixture with its answers, and the text of every other file. */
export const bundleContents = (ref: BundleRef): Stream.Stream<Content, Failure, Workspace> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const folder = yield* folderOf(ref)
      // A staged run may end at any moment, and its archive is a copy of the files beside it.
      const all = new Set(yield* storage(`list ${ref.location}`, () => filesOf(folder).catch(orAbsent)))
      const isCopy = (file: string): boolean => ref.kind === "staged" && file.endsWith(ARCHIVE_SUFFIX)
      const isPaired = (file: string): boolean => ANSWERS.test(file) && all.has(file.replace(ANSWERS, ".recorded"))
      return Stream.mapConcatEffect(
        Stream.fromIterable([...all].filter((file) => !isCopy(file) && !isPaired(file))).pipe(Stream.rechunk(1)),
        (file) =>
          storage(`read ${file} of ${ref.location}`, () => (RECORDED.test(file) ? segmentIn : textIn)(folder, file)),
      )
    }),
  )

export interface BundleDescription {
  readonly adapter: string
  readonly unit: string
  readonly set?: FixtureSet
  /** Whether it had fixtures, and none is left. */
  readonly erased: boolean
  /** The hash under which each file was signed. */
  readonly files: ReadonlyMap<string, string>
}

/** Undefined for a run that has not finished, and for a bundle whose envelope is damaged. */
export const describeBundle = (ref: BundleRef): Effect.Effect<BundleDescription | undefined, Failure, Workspace> =>
  Effect.gen(function* () {
    if (ref.kind === "staged") return undefined
    const seal = yield* readSeal(yield* folderOf(ref))
    if (seal.verdict === undefined) return undefined
    const basis = yield* Effect.catchTag(readBasis(seal), "BundleDamaged", () => Effect.succeed(undefined))
    const present = yield* storage(`list ${ref.location}`, () => filesOf(seal.folder))
    const hasSegments = (names: Iterable<string>): boolean => [...names].some((name) => segmentOf(name) !== undefined)
    const { adapter, unit } = seal.verdict
    const { files } = seal
    return { adapter, unit, set: basis?.set, files, erased: hasSegments(files.keys()) && !hasSegments(present) }
  }).pipe(
    Effect.scoped,
    Effect.catchTag("BundleDamaged", () => Effect.succeed(undefined)),
  )
