import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Failure } from "../model/failure.ts"
import type { OracleReport } from "../model/oracle.ts"
import type { Unit } from "../settings/unit.ts"
import type { Target } from "./lab.ts"

export class Oracles extends Context.Tag("parity-harness/Oracles")<
  Oracles,
  {
    /** Runs the unit's oracles after its replay, while the targets are still up. A retired legacy is left out. */
    readonly check: (
      unit: Unit,
      targets: { readonly legacy?: Target; readonly candidate: Target },
    ) => Effect.Effect<ReadonlyArray<OracleReport>, Failure>
  }
>() {}
