import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import { createSecretKey, hkdfSync, type KeyObject, randomBytes } from "node:crypto"
import { readFile } from "node:fs/promises"
import path from "node:path"
import { readOrCreate } from "../../kernel/model/create-once.ts"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"

export const KEY_VARIABLE = "HARNESS_MASK_KEY"
export const KEY_FILE = ".harness/keys/mask.key"
const SHORTEST_KEY = 16

/** One secret, and a separate key from it for each use. */
export interface MaskKey {
  /** Tells keys apart, and gives nothing of them away. */
  readonly id: string
  readonly tokens: KeyObject
  readonly digests: KeyObject
  readonly vault: KeyObject
}

export interface Keys {
  /** The key, if there is one. */
  readonly find: Effect.Effect<MaskKey | undefined, Failure>
  /** The key, made now if there is none. */
  readonly ensure: Effect.Effect<MaskKey, Failure>
}

export const deriveKey = (secret: string): MaskKey => {
  const derive = (use: string): Buffer => Buffer.from(hkdfSync("sha256", secret, "parity-harness", use, 32))
  return {
    id: `mk-${derive("id").toString("hex", 0, 8)}`,
    tokens: createSecretKey(derive("tokens")),
    digests: createSecretKey(derive("digests")),
    vault: createSecretKey(derive("vault")),
  }
}

const keyFrom = (source: string, text: string): Effect.Effect<MaskKey, InvalidInput> =>
  text.trim().length >= SHORTEST_KEY
    ? Effect.succeed(deriveKey(text.trim()))
    : new InvalidInput({
        problem: `The masking key in ${source} is shorter than ${SHORTEST_KEY} characters.`,
        next: "Put the right key there. `openssl rand -hex 32` makes a new one.",
      })

/** The key in the environment, or else the workspace's own. CI gives an unset secret as an empty variable. */
export const keysOf = (workspace: Workspace["Type"]): Keys => {
  const file = path.join(workspace.root, KEY_FILE)
  const find = Effect.gen(function* () {
    const given = yield* Effect.orElseSucceed(Config.string(KEY_VARIABLE), () => "")
    if (given !== "") return yield* keyFrom(KEY_VARIABLE, given)
    const kept = yield* storage(`read ${file}`, () => readFile(file, "utf8").catch(orAbsent))
    return kept === undefined ? undefined : yield* keyFrom(file, kept)
  })
  const make = workspace.local.pipe(
    Effect.zipRight(storage(`write ${file}`, () => readOrCreate(file, () => `${randomBytes(32).toString("hex")}\n`))),
    Effect.flatMap((text) => keyFrom(file, text)),
  )
  return { find, ensure: Effect.flatMap(find, (key) => (key === undefined ? make : Effect.succeed(key))) }
}

/** Says what stands where the key `wanted` should. */
export const keyMismatch = (wanted: string, found: MaskKey | undefined): string =>
  found === undefined
    ? `the key ${wanted}, and there is no key in ${KEY_VARIABLE} or ${KEY_FILE}`
    : `the key ${wanted}, and the key here is ${found.id}`
