import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import type { Side } from "../model/exchange.ts"
import type { Failure } from "../model/failure.ts"
import type { Unverifiable } from "../model/unverifiable.ts"
import { Lab, type Target } from "../services/lab.ts"
import type { Unit } from "../settings/unit.ts"

export interface Targets {
  /** Starts the side on first use. It stays up until the scope closes. */
  readonly get: (side: Side) => Effect.Effect<Target, Unverifiable | Failure>
  /** Those that are up. */
  readonly started: Partial<Record<Side, Target>>
  /** How each side ran, for lab-manifest.json: here, or on a worker. */
  readonly manifests: Partial<Record<Side, unknown>>
}

export const targetsOf = (unit: Unit): Effect.Effect<Targets, never, Lab | Scope.Scope> =>
  Effect.gen(function* () {
    const lab = yield* Lab
    const scope = yield* Effect.scope
    const started: Targets["started"] = {}
    const manifests: Targets["manifests"] = {}
    const start = (side: Side): Effect.Effect<Target, Unverifiable | Failure> =>
      lab.acquire(unit, side).pipe(
        Effect.tap((target) => {
          started[side] = target
          manifests[side] ??= target.manifest
        }),
        Scope.extend(scope),
      )
    const once = { legacy: yield* Effect.cached(start("legacy")), candidate: yield* Effect.cached(start("candidate")) }
    return { started, manifests, get: (side) => once[side] }
  })
