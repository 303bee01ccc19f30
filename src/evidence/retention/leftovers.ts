import * as Effect from "effect/Effect"
import path from "node:path"
import type { Failure } from "../../kernel/model/failure.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { diskObjects } from "../objects/disk.ts"
import { sharedObjects } from "../objects/shared.ts"

/**
 * Removes, unsearched, what may quote a fixture and can be made again: a model's cached explanations, and the answers
 * that workers leave in the shared store. A run that needs those answers fails.
 */
export const dropLeftovers: Effect.Effect<void, Failure, Workspace> = Effect.gen(function* () {
  const { local, settings } = yield* Workspace
  const cache = diskObjects(path.join(yield* local, "advisory"))
  const explanations = (yield* cache.list("")).objects.filter((name) => name.includes(".json"))
  yield* Effect.forEach(explanations, cache.remove)
  yield* sharedObjects(settings, "runs")?.remove("") ?? Effect.void
})
