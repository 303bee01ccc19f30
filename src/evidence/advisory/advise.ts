import * as Effect from "effect/Effect"
import type { DivergenceGroup } from "../../kernel/model/findings.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import type { Advisory } from "./advisory.ts"

/**
 * A model's explanation of each group of a finished DIVERGED verdict; undefined unless `advisory` is configured.
 * It cannot fail, and it has neither the verdict nor the services that write evidence, so it can change neither.
 */
export const advise = (groups: ReadonlyArray<DivergenceGroup>): Effect.Effect<Advisory | undefined, never, Workspace> =>
  Effect.gen(function* () {
    const { advisory } = (yield* Workspace).settings
    if (advisory === undefined || groups.length === 0) return undefined
    const { explainGroups } = yield* Effect.promise(() => import("./explain.ts"))
    return yield* explainGroups(advisory, groups)
  }).pipe(
    // The verdict stands already, so even a defect here must leave its exit code alone.
    Effect.catchAllDefect((defect) => Effect.as(Effect.logWarning("Advisory triage broke down:", defect), undefined)),
  )
