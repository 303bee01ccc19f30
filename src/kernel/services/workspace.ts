import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { InvalidInput, StorageFailed } from "../model/failure.ts"
import type { Settings } from "../settings/settings.ts"
import type { Unit } from "../settings/unit.ts"

/** A folder with a harness.config.ts. */
export class Workspace extends Context.Tag("parity-harness/Workspace")<
  Workspace,
  {
    readonly root: string
    readonly settings: Settings
    /** The path of `.harness/`, which exists and ignores itself in git by the time this gives it. */
    readonly local: Effect.Effect<string, StorageFailed>
    /** Git's user, then the login name. */
    readonly author: Effect.Effect<string>
    /** Covers the names and bytes of the candidate's `sources` as they are now. */
    readonly candidateHash: (unit: Unit) => Effect.Effect<string, InvalidInput | StorageFailed>
    /** By name, when each of those files was last written. */
    readonly candidateStamps: (unit: Unit) => Effect.Effect<ReadonlyMap<string, number>, InvalidInput | StorageFailed>
  }
>() {}
