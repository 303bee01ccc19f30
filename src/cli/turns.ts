import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as RcMap from "effect/RcMap"
import type * as Scope from "effect/Scope"
import path from "node:path"
import { lock, tryLock } from "../kernel/model/lock.ts"
import { type Failure, InvalidInput } from "../kernel/model/failure.ts"
import { isWatched } from "../kernel/replay/replay.ts"
import { Lab } from "../kernel/services/lab.ts"
import { Workspace } from "../kernel/services/workspace.ts"

/** Long enough for a short scenario. The other command may as well be a recording that runs all day. */
const PATIENCE = "20 seconds"

const takeTurn = (adapter: string): Effect.Effect<void, Failure, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const file = path.join(yield* (yield* Workspace).local, "locks", "targets", `${adapter}.lock`)
    if (yield* tryLock(file)) return
    const problem = `Another command is writing to the targets of ${adapter}, or watching them.`
    yield* Effect.log(`${problem} Waiting up to ${PATIENCE}.`)
    yield* Effect.timeoutFail(Effect.interruptible(lock(file)), {
      duration: PATIENCE,
      onTimeout: () =>
        new InvalidInput({ problem, next: "Stop it or wait for it to end, then run the command again." }),
    })
  })

/**
 * A Lab whose `url` targets serve one command of the workspace at a time, for a unit that writes or is watched. Two
 * scenarios at once would see each other's writes, and blame a target for them.
 */
export const LabInTurns: Layer.Layer<Lab, never, Lab | Workspace> = Layer.scoped(
  Lab,
  Effect.gen(function* () {
    const lab = yield* Lab
    const turns = yield* RcMap.make({ lookup: takeTurn })
    return {
      ...lab,
      acquire: (unit, side) =>
        (unit.settings.mutations || isWatched(unit)) && unit.adapterSettings[side].url !== undefined
          ? Effect.zipRight(RcMap.get(turns, unit.adapter), lab.acquire(unit, side))
          : lab.acquire(unit, side),
    }
  }),
)
