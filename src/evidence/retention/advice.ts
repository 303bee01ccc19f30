import * as Effect from "effect/Effect"
import path from "node:path"
import type { Failure } from "../../kernel/model/failure.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { diskObjects } from "../objects/disk.ts"

/** A model's cached explanations may quote any counterexample in words that no search finds, so all of them go. */
export const forgetAdvice: Effect.Effect<void, Failure, Workspace> = Effect.gen(function* () {
  const cache = diskObjects(path.join(yield* (yield* Workspace).local, "advisory"))
  const explanations = (yield* cache.list("")).objects.filter((name) => name.includes(".json"))
  yield* Effect.forEach(explanations, cache.remove)
})
