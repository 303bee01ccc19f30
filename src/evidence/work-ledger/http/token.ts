import * as Effect from "effect/Effect"
import { randomBytes } from "node:crypto"
import path from "node:path"
import { readOrCreate } from "../../../kernel/model/create-once.ts"
import { type Failure, InvalidInput } from "../../../kernel/model/failure.ts"
import { storage } from "../../../kernel/model/storage.ts"
import { Workspace } from "../../../kernel/services/workspace.ts"
import { reveal } from "../../../kernel/settings/secret.ts"

const SOUND = /^[!-~]{16,}$/

const advice = "Set `workLedger.token` in harness.config.ts, as { env: NAME }, to the server's token."

/** `workLedger.token`. The line break that a file or a secret store adds is no part of it. */
export const configuredToken: Effect.Effect<string, InvalidInput, Workspace> = Effect.gen(function* () {
  const secret = (yield* Workspace).settings.workLedger?.token
  if (secret === undefined) return yield* new InvalidInput({ problem: "Its server needs a token.", next: advice })
  const token = (yield* reveal(secret)).trim()
  if (SOUND.test(token)) return token
  return yield* new InvalidInput({
    problem: "`workLedger.token` is not 16 or more ASCII characters without a space.",
    next: "Make one with `openssl rand -hex 32`.",
  })
})

/** The configured token, or one that is made on first use and kept in `file`. */
export const serverToken: Effect.Effect<{ token: string; file?: string }, Failure, Workspace> = Effect.gen(
  function* () {
    const { settings, local } = yield* Workspace
    if (settings.workLedger?.token !== undefined) return { token: yield* configuredToken }
    const file = path.join(yield* local, "keys", "work-ledger.token")
    const token = (yield* storage(`make ${file}`, () =>
      readOrCreate(file, () => randomBytes(32).toString("hex")),
    )).trim()
    if (SOUND.test(token)) return { token, file }
    return yield* new InvalidInput({ problem: `${file} holds no token.`, next: "Delete it, and a new one is made." })
  },
)
