import * as Effect from "effect/Effect"
import { createHash } from "node:crypto"
import { createReadStream, readFileSync, statSync } from "node:fs"
import path from "node:path"
import { pipeline } from "node:stream/promises"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"
import { hashOfJson } from "../../kernel/model/hash.ts"
import { visible } from "../../kernel/model/text.ts"
import { type Disk, filesOn, realDisk } from "./disk.ts"

/** What the harness and git write by themselves, which would change the hash during every run. */
const NEVER_SOURCES = [".harness/**", "fixtures/**", "**/.git/**"]

/** Below this, setting up a stream costs more than reading the file. */
const STREAMED_FROM = 1024 * 1024

const hashFile = async (file: string): Promise<string> => {
  const hash = createHash("sha256")
  if (statSync(file).size < STREAMED_FROM) hash.update(readFileSync(file))
  else await pipeline(createReadStream(file), hash)
  return hash.digest("hex")
}

const reading = <A>(read: () => Promise<A>): Effect.Effect<A, InvalidInput> =>
  Effect.tryPromise({
    try: read,
    catch: (cause) =>
      new InvalidInput({
        problem: `The candidate's sources cannot all be read: ${visible(messageOf(cause))}`,
        next: `${messageOf(cause).includes("\ufffd") ? "Give it a name in UTF-8" : "Make it readable"}, or exclude it with a "!pattern" in \`candidate.sources\`.`,
      }),
  })

/** The files that `pattern`, one of `patterns`, matches. */
export const matchSources = (
  root: string,
  patterns: ReadonlyArray<string>,
  pattern: string,
  disk: Disk = realDisk,
): Effect.Effect<Array<string>, InvalidInput> => {
  const excluded = patterns.filter((each) => each.startsWith("!")).map((each) => each.slice(1))
  return reading(() => filesOn(disk, root, pattern, [...NEVER_SOURCES, ...excluded]))
}

/** The files that the patterns match, in order. A pattern that starts with `!` excludes. */
const listSources = (root: string, patterns: ReadonlyArray<string>): Effect.Effect<Array<string>, InvalidInput> =>
  Effect.gen(function* () {
    const files = new Set<string>()
    for (const pattern of patterns.filter((pattern) => !pattern.startsWith("!"))) {
      const matched = yield* matchSources(root, patterns, pattern)
      for (const file of matched) files.add(file)
      if (matched.length === 0) return yield* matchesNothing(pattern)
    }
    return files.size === 0 ? yield* matchesNothing(patterns.join(", ")) : [...files].sort()
  })

/** One hash over the names and bytes of the sources, which have to include the file `decide`. */
export const hashSources = (
  root: string,
  patterns: ReadonlyArray<string>,
  decide?: string,
): Effect.Effect<string, InvalidInput> =>
  Effect.gen(function* () {
    const files = yield* listSources(root, patterns)
    if (decide !== undefined && !files.some((file) => path.resolve(root, file) === path.resolve(root, decide))) {
      return yield* new InvalidInput({
        problem: `\`candidate.decide\` is ${decide}, which is not among the files that \`candidate.sources\` matches.`,
        next: "Name that file in both, with its extension, so that a change to it needs a new verdict.",
      })
    }
    const hashed: Array<[string, string]> = []
    yield* reading(async () => {
      for (const file of files) hashed.push([file, await hashFile(path.resolve(root, file))])
    })
    return hashOfJson(hashed)
  })

/** By name, when each source was last written. */
export const stampSources = (
  root: string,
  patterns: ReadonlyArray<string>,
): Effect.Effect<Map<string, number>, InvalidInput> =>
  Effect.flatMap(listSources(root, patterns), (files) =>
    reading(async () => new Map(files.map((file) => [file, statSync(path.resolve(root, file)).ctimeMs]))),
  )

const matchesNothing = (pattern: string): InvalidInput =>
  new InvalidInput({
    problem: `The candidate's sources pattern ${JSON.stringify(pattern)} matches no file.`,
    next: "Point `candidate.sources` in harness.config.ts at the rewrite's code, from the folder of that file.",
  })
