import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js"
import * as Effect from "effect/Effect"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import path from "node:path"
import { glob, globSync } from "tinyglobby"
import { InvalidInput, messageOf, newerFormat } from "../../../kernel/model/failure.ts"
import { hashOfJson, sha256 } from "../../../kernel/model/hash.ts"
import { suggest } from "../../../kernel/model/nearest.ts"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import { Manifest, MANIFEST_VERSION } from "./manifest.ts"
import { parsePins, type Pin } from "./pins.ts"

export interface Runtime {
  readonly name: string
  readonly source: "conda" | "debian"
  /** The lock file, from the workspace's root. */
  readonly lock: string
  readonly pins: ReadonlyArray<Pin>
  /** Where the lab may keep copies of its Debian packages. */
  readonly archives: string
}

/** A folder under `labs/`, read and checked. */
export interface Stack {
  readonly name: string
  readonly folder: string
  readonly manifest: Manifest
  readonly runtimes: ReadonlyArray<Runtime>
  /** The hash of each file that the lab sees, by its path in the folder. */
  readonly files: Readonly<Record<string, string>>
  /** Covers the manifest, the pins and the files, and nothing about this machine. */
  readonly digest: string
}

const manifestPath = (name: string): string => `labs/${name}/lab.json`

export const stackNames = (root: string): Array<string> =>
  globSync(manifestPath("*"), { cwd: root })
    .map((file) => file.split("/")[1]!)
    .sort()

export const mustExist = (root: string, name: string): Effect.Effect<void, InvalidInput> =>
  /^\w[\w.-]*$/.test(name) && existsSync(path.join(root, manifestPath(name)))
    ? Effect.void
    : new InvalidInput({
        problem: `There is no ${manifestPath(name)}.`,
        next: `${suggest(name, stackNames(root))} docs/labs.md shows how to write one.`,
      })

const broken = (file: string, problem: string): LabBootFailed =>
  new LabBootFailed({ detail: `${file}: ${problem}.`, remedy: `Mend ${file}, then run the command again.` })

const reading = <A>(file: string, work: () => Promise<A>): Effect.Effect<A, LabBootFailed> =>
  Effect.tryPromise({ try: work, catch: (cause) => broken(file, messageOf(cause)) })

const readText = async (file: string): Promise<string> => legacyHookDecode(await readFile(file), "utf-8")

const decode = (file: string, written: unknown): Effect.Effect<Manifest, LabBootFailed> =>
  Effect.mapError(Schema.decodeUnknown(Manifest, { onExcessProperty: "error" })(written), (error) =>
    broken(
      file,
      ParseResult.ArrayFormatter.formatErrorSync(error)
        .filter(({ message }) => !message.startsWith("Expected undefined"))
        .map((issue) => [issue.path.join("."), issue.message].filter(Boolean).join(": "))
        .join("; "),
    ),
  )

const hashFiles = async (folder: string, patterns: ReadonlyArray<string>): Promise<Record<string, string>> => {
  const matches = (among: ReadonlyArray<string>): Promise<Array<string>> => glob(among, { cwd: folder, dot: true })
  for (const pattern of patterns.filter((pattern) => !pattern.startsWith("!"))) {
    if ((await matches([pattern])).length === 0) throw new Error(`files: ${pattern} matches no file`)
  }
  const hashes: Record<string, string> = {}
  for (const file of patterns.length === 0 ? [] : (await matches(patterns)).sort()) {
    hashes[file] = sha256(await readFile(path.join(folder, file)))
  }
  return hashes
}

export const loadStack = (root: string, name: string): Effect.Effect<Stack, LabBootFailed | InvalidInput> =>
  Effect.gen(function* () {
    yield* mustExist(root, name)
    const file = manifestPath(name)
    const folder = path.join(root, "labs", name)
    const written = yield* reading(file, async () => JSON.parse(await readText(path.join(root, file))))
    if (written?.version > MANIFEST_VERSION) return yield* newerFormat(file, written.version, MANIFEST_VERSION)
    const manifest = yield* decode(file, written)
    const runtimes = yield* Effect.forEach(Object.entries(manifest.runtimes), ([runtime, from]) =>
      Effect.gen(function* () {
        const lock = `labs/${name}/${"conda" in from ? from.conda : from.debian}`
        const text = yield* reading(lock, () => readText(path.join(root, lock)))
        const pins = yield* Effect.mapError(parsePins(text), (problem) => broken(lock, problem))
        const source = "conda" in from ? "conda" : "debian"
        return { name: runtime, source, lock, pins, archives: path.join(folder, "archives") } satisfies Runtime
      }),
    )
    const files = yield* reading(file, () => hashFiles(folder, manifest.files))
    // The manifest counts as written, so a release that changes a default makes no set stale. Canonical JSON sorts keys,
    // and the order of the services matters.
    const digest = hashOfJson([written, Object.keys(manifest.services), runtimes.map(({ pins }) => pins), files])
    return { name, folder, manifest, runtimes, files, digest }
  })
