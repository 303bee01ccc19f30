import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Failure } from "../model/failure.ts"
import type { OracleReport } from "../model/oracle.ts"
import type { Unit } from "../settings/unit.ts"
import type { Target } from "./lab.ts"

/** A retired legacy is left out. */
export interface OracleTargets {
  readonly legacy?: Target
  readonly candidate: Target
}

export class Oracles extends Context.Tag("parity-harness/Oracles")<
  Oracles,
  {
    /** Runs the unit's oracles after its replay, while the targets are still up. */
    readonly check: (unit: Unit, targets: OracleTargets) => Effect.Effect<ReadonlyArray<OracleReport>, Failure>
  }
>() {}
