import * as Effect from "effect/Effect"
import { readFile } from "node:fs/promises"
import path from "node:path"
import type { Failure } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"
import type { PublicKey } from "../signing/key.ts"
import { entriesOf, hashOfFile } from "./folder.ts"
import { FILES } from "./layout.ts"
import type { Seal } from "./seal.ts"
import { type Erasure, isTombstoneName, openTombstone, tombstoneName } from "./tombstone.ts"

/** A folder against its envelope. */
export interface Integrity {
  /** A sentence for each thing that was altered, added or removed. */
  readonly problems: ReadonlyArray<string>
  readonly erasures: ReadonlyArray<Erasure>
}

const foldersOf = (names: Iterable<string>): Set<string> =>
  new Set([...names].flatMap((name) => name.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"))))

/** The erasure that a file stands for, or what is wrong with it. */
const erasureIn = (seal: Seal, name: string, text: string, trusted: ReadonlyArray<PublicKey>): Erasure | string => {
  const opened = openTombstone(text, seal.envelopeHash, trusted)
  if (opened.status === "altered") return `${name} is no tombstone of this bundle: ${opened.problem}.`
  if (tombstoneName(text) !== name) return `${name} was altered or renamed.`
  if (opened.status === "trusted") return opened.content
  // Anyone can sign a tombstone, so a stranger's cannot excuse what is missing from a trusted bundle.
  if (seal.isTrusted) return `${name} is signed by ${opened.keyId}, which is not trusted. If it should be, add its key.`
  return Array.isArray(opened.content.removed) ? opened.content : `${name} is malformed.`
}

export const checkIntegrity = (seal: Seal, trusted: ReadonlyArray<PublicKey>): Effect.Effect<Integrity, Failure> =>
  Effect.gen(function* () {
    const { folder, files } = seal
    const entries = yield* storage(`list ${folder}`, () => entriesOf(folder))
    const folders = foldersOf(files.keys())
    const problems: Array<string> = []
    const erasures: Array<Erasure> = []
    const present = new Set<string>()
    for (const { name, kind } of entries) {
      if (kind === "other") problems.push(`${name} is a link or a device, not a file.`)
      else if (kind === "folder" ? folders.has(name) : name === FILES.envelope) continue
      else if (kind === "file" && files.has(name)) present.add(name)
      else if (kind === "file" && isTombstoneName(name)) {
        const text = yield* storage(`read ${name}`, () => readFile(path.join(folder, name), "utf8"))
        const erasure = erasureIn(seal, name, text, trusted)
        if (typeof erasure === "string") problems.push(erasure)
        else erasures.push(erasure)
      } else problems.push(`${name} was added.`)
    }
    const hashes = yield* Effect.forEach(
      present,
      (name) => storage(`read ${path.join(folder, name)}`, () => hashOfFile(path.join(folder, name))),
      { concurrency: 4 },
    )
    const erased = new Set(erasures.flatMap(({ removed }) => removed))
    const altered = [...present].filter((name, at) => hashes[at] !== files.get(name))
    const missing = [...files.keys()].filter((name) => !present.has(name) && !erased.has(name))
    return {
      problems: [
        ...altered.map((name) => `${name} was altered.`),
        ...problems,
        ...missing.map((name) => `${name} is missing.`),
      ],
      erasures,
    }
  })
