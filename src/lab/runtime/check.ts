import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { Obstacle } from "../../kernel/model/reason.ts"
import { isUnverifiable, type LabBootFailed, obstacleOf } from "../../kernel/model/unverifiable.ts"
import type { Services } from "../../kernel/services/all.ts"
import { Lab } from "../../kernel/services/lab.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { type Unit, unitsOf } from "../../kernel/settings/unit.ts"
import { selfcheck } from "../../kernel/stages/selfcheck.ts"
import { freshCache } from "./engines/runtimes.ts"
import { labLayer } from "./lab.ts"
import { engineOf } from "./stack/instance.ts"
import { loadStack } from "./stack/stack.ts"
import { openLab } from "./stack/target.ts"

export interface UnitCheck {
  readonly adapter: string
  readonly unit: string
  readonly fixtures: number
  /** Undefined when the lab agreed with every fixture. */
  readonly obstacle: Obstacle | undefined
}

const checkUnit = (unit: Unit): Effect.Effect<UnitCheck, Failure, Services> =>
  selfcheck(unit).pipe(
    Effect.map(({ set, obstacle }) => ({ fixtures: set.count, obstacle })),
    Effect.catchIf(isUnverifiable, (error) => Effect.succeed({ fixtures: 0, obstacle: obstacleOf(error) })),
    Effect.map((found) => ({ adapter: unit.adapter, unit: unit.name, ...found })),
  )

/**
 * Builds and boots a lab with nothing from an earlier build, which is left as it is, and self-replays the units
 * recorded on it. It fails only when the recipe no longer gives a running lab.
 */
export const checkLab = (name: string): Effect.Effect<Array<UnitCheck>, LabBootFailed | Failure, Services> =>
  Effect.gen(function* () {
    const { root, settings } = yield* Workspace
    const stack = yield* loadStack(root, name)
    const cache = yield* freshCache
    yield* engineOf(stack, cache).build
    const units = Object.entries(settings.adapters)
      .filter(([, { legacy }]) => legacy.lab === name)
      .flatMap(([adapter, own]) => unitsOf(adapter, own))
    if (units[0] === undefined) return yield* Effect.as(openLab(name, cache), [])
    const booted = Effect.flatMap(Lab, (lab) => lab.acquire(units[0]!, "legacy")).pipe(
      Effect.catchTag("TargetNotAllowed", "CandidateUnreachable", Effect.die),
    )
    return yield* Effect.andThen(booted, Effect.forEach(units, checkUnit)).pipe(
      Effect.scoped,
      Effect.provide(labLayer(cache)),
    )
  }).pipe(Effect.scoped)
