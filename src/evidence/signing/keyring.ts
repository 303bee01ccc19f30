import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import { createPrivateKey, createPublicKey } from "node:crypto"
import { existsSync } from "node:fs"
import { mkdir, readFile } from "node:fs/promises"
import path from "node:path"
import writeFileAtomic from "write-file-atomic"
import { readOrCreate } from "../../kernel/model/create-once.ts"
import { InvalidInput, messageOf, type StorageFailed } from "../../kernel/model/failure.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import {
  asPublicKey,
  asSigningKey,
  generateSigningKey,
  privatePem,
  type PublicKey,
  publicPem,
  type SigningKey,
} from "./key.ts"

const VARIABLE = "HARNESS_SIGNING_KEY"

const parsePrivate = (pem: string, source: string): Effect.Effect<SigningKey, InvalidInput> =>
  Effect.try({
    // Secret stores that hold one line keep a PEM's line breaks as `\n`.
    try: () => asSigningKey(createPrivateKey(pem.replaceAll("\\n", "\n").trim())),
    catch: (cause) =>
      new InvalidInput({
        problem: `${source} is not an Ed25519 private key in PEM: ${messageOf(cause)}.`,
        next: "Make one with `openssl genpkey -algorithm ed25519`.",
      }),
  })

const environmentKey: Effect.Effect<SigningKey | undefined, InvalidInput> = Config.string(VARIABLE).pipe(
  Effect.orElseSucceed(() => ""),
  Effect.flatMap((pem) => (pem === "" ? Effect.succeed(undefined) : parsePrivate(pem, VARIABLE))),
)

const localKey = (file: string): Effect.Effect<SigningKey, InvalidInput | StorageFailed> =>
  storage(`make ${file}`, () => readOrCreate(file, () => privatePem(generateSigningKey()))).pipe(
    Effect.flatMap((pem) => parsePrivate(pem, file)),
  )

/** The key in HARNESS_SIGNING_KEY, or else the workspace's own, made on first use. signing.pub is its public half. */
export const signingKey: Effect.Effect<SigningKey, InvalidInput | StorageFailed, Workspace> = Effect.gen(function* () {
  const folder = path.join(yield* (yield* Workspace).local, "keys")
  const key = (yield* environmentKey) ?? (yield* localKey(path.join(folder, "signing.key")))
  const file = path.join(folder, "signing.pub")
  yield* storage(`write ${file}`, async () => {
    if ((await readFile(file, "utf8").catch(orAbsent)) === publicPem(key)) return
    await mkdir(folder, { recursive: true, mode: 0o700 })
    await writeFileAtomic(file, publicPem(key))
  })
  return key
})

export const readPublicKey = (file: string): Effect.Effect<PublicKey, InvalidInput> =>
  Effect.tryPromise({
    try: async () => asPublicKey(createPublicKey(await readFile(file))),
    catch: (cause) =>
      new InvalidInput({
        problem: `Could not read ${file} as an Ed25519 public key in PEM: ${messageOf(cause)}.`,
        next: "Name a copy of the signer's .harness/keys/signing.pub.",
      }),
  })

/** The keys whose signatures count: the workspace's own and its `trustedKeys`. Asking makes no key. */
export const trustedKeys: Effect.Effect<ReadonlyArray<PublicKey>, InvalidInput, Workspace> = Effect.gen(function* () {
  const { root, settings } = yield* Workspace
  const own = ["signing.key", "signing.pub"].map((name) => path.join(root, ".harness", "keys", name))
  const files = [...own.filter(existsSync), ...(settings.trustedKeys ?? []).map((file) => path.resolve(root, file))]
  const keys = yield* Effect.forEach(files, readPublicKey)
  const fromEnvironment = yield* environmentKey
  return fromEnvironment === undefined ? keys : [fromEnvironment, ...keys]
})
