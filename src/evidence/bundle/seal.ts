import * as Effect from "effect/Effect"
import { lstat, readFile } from "node:fs/promises"
import path from "node:path"
import { type Failure, newerFormat } from "../../kernel/model/failure.ts"
import { sha256 } from "../../kernel/model/hash.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import type { Verdict } from "../../kernel/model/verdict.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import type { PublicKey, SigningKey } from "../signing/key.ts"
import { signingKey } from "../signing/keyring.ts"
import { attest, openAttestation } from "../signing/statement.ts"
import { filesOf, hashOfFile, writeHashed } from "./folder.ts"
import { BUNDLE_VERSION, BundleDamaged, FILES } from "./layout.ts"

const KIND = "bundle"

/** What a signed folder is. It holds no recorded value, so it outlives an erasure. */
export interface Claim {
  /** A run's bundle has its verdict, without the counterexample. */
  readonly verdict?: Verdict
  /** A retired adapter's archive has whatever describes it. */
  readonly archive?: object
}

/** A folder's envelope, opened. */
export interface Seal extends Claim {
  readonly folder: string
  readonly signer: string
  readonly isTrusted: boolean
  /** The hash of each file that was signed. */
  readonly files: ReadonlyMap<string, string>
  readonly envelopeHash: string
}

export const envelopeOf = (files: ReadonlyMap<string, string>, claim: Claim, key: SigningKey): string =>
  attest(KIND, { subjects: files, predicate: { version: BUNDLE_VERSION, ...claim } }, key)

/** Signs every file of a folder that holds no single run. */
export const sealArchive = (folder: string, archive: object): Effect.Effect<void, Failure, Workspace> =>
  Effect.flatMap(signingKey, (key) =>
    storage(`sign ${folder}`, async () => {
      const files = new Map<string, string>()
      for (const name of await filesOf(folder)) files.set(name, await hashOfFile(path.join(folder, name)))
      files.delete(FILES.envelope)
      await writeHashed(folder, FILES.envelope, envelopeOf(files, { archive }, key))
    }),
  )

const readIn = (folder: string, name: string): Effect.Effect<Buffer, BundleDamaged | Failure> =>
  Effect.gen(function* () {
    const file = path.join(folder, name)
    const stats = yield* storage(`read ${file}`, () => lstat(file).catch(orAbsent))
    // Reading a pipe, or a link to a device, may never end.
    if (!stats?.isFile())
      return yield* new BundleDamaged({ problem: `${name} is ${stats ? "not a file" : "missing"}.` })
    return yield* storage(`read ${file}`, () => readFile(file))
  })

/** Opens a folder's envelope. The files are not looked at. */
export const readSeal = (
  folder: string,
  trusted: ReadonlyArray<PublicKey> = [],
): Effect.Effect<Seal, BundleDamaged | Failure> =>
  Effect.gen(function* () {
    const envelope = yield* readIn(folder, FILES.envelope)
    const opened = openAttestation(KIND, envelope.toString(), trusted)
    if (opened.status === "altered") {
      return yield* new BundleDamaged({ problem: `${FILES.envelope} was altered: ${opened.problem}.` })
    }
    const { version, verdict, archive } = opened.content.predicate as Claim & { readonly version: number }
    if (version > BUNDLE_VERSION) return yield* newerFormat("The bundle", version, BUNDLE_VERSION)
    return {
      folder,
      verdict,
      archive,
      signer: opened.keyId,
      isTrusted: opened.status === "trusted",
      files: opened.content.subjects,
      envelopeHash: sha256(envelope),
    }
  })

/** One file, provided that it is the one that was signed. */
export const readSealed = ({ folder, files }: Seal, name: string): Effect.Effect<Buffer, BundleDamaged | Failure> =>
  Effect.filterOrFail(
    readIn(folder, name),
    (bytes) => sha256(bytes) === files.get(name),
    () => new BundleDamaged({ problem: `${name} was altered.` }),
  )
