import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { randomBytes } from "node:crypto"
import { StorageFailed } from "../../kernel/model/failure.ts"
import { hexOf, sha256 } from "../../kernel/model/hash.ts"
import { storage } from "../../kernel/model/storage.ts"
import type { AnswerDrop } from "../../kernel/services/runner.ts"
import { packLines, unpackLines } from "../fixtures/segment.ts"
import type { ObjectStore } from "../objects/object-store.ts"
import { decodeAnswers, encodeAnswers } from "./answers.ts"

/** What a killed run left is removed by a later one, once no live run can be that old. */
const ABANDONED_AFTER_MS = 48 * 3_600_000

/** Named by content, so that a shard which ran twice leaves two objects and overwrites none. */
const keyOf = (runId: string, index: number, hash: string): string => `${runId}/${index}-${hexOf(hash)}.ndjson.gz`

export const answerDrop = (objects: ObjectStore): AnswerDrop => ({
  put: (runId, { segment, answers }) =>
    Effect.gen(function* () {
      const packed = yield* storage("pack a shard's answers", () => packLines(encodeAnswers(segment.entries, answers)))
      const hash = sha256(packed)
      return yield* Effect.as(objects.put(keyOf(runId, segment.index, hash), packed), hash)
    }),

  get: (runId, { index, entries }, hash) =>
    Effect.gen(function* () {
      const key = keyOf(runId, index, hash)
      const action = `read ${objects.locate(key)}`
      const packed = yield* objects.read(key)
      if (packed === undefined || sha256(packed) !== hash) {
        return yield* new StorageFailed({ action, cause: "it is gone, or is not what the worker wrote" })
      }
      return yield* storage(action, async () => decodeAnswers(entries, await unpackLines(packed)))
    }),

  open: Effect.gen(function* () {
    const now = yield* Clock.currentTimeMillis
    const abandoned = (yield* objects.list("")).folders.filter(
      (run) => Number.parseInt(run, 10) < now - ABANDONED_AFTER_MS,
    )
    yield* Effect.forEach(abandoned, objects.remove, { discard: true })
    const runId = `${now}-${randomBytes(4).toString("hex")}`
    return yield* Effect.as(
      Effect.addFinalizer(() => Effect.ignoreLogged(objects.remove(runId))),
      runId,
    )
  }),
})
