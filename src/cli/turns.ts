import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as RcMap from "effect/RcMap"
import type * as Scope from "effect/Scope"
import path from "node:path"
import type { Side } from "../kernel/model/exchange.ts"
import { type Failure, InvalidInput } from "../kernel/model/failure.ts"
import { lock, tryLock } from "../kernel/model/lock.ts"
import { isWatched } from "../kernel/replay/replay.ts"
import { Lab } from "../kernel/services/lab.ts"
import { Workspace } from "../kernel/services/workspace.ts"
import type { Unit } from "../kernel/settings/unit.ts"

/** Long enough for a short scenario. The other command may as well be a recording that runs all day. */
const PATIENCE = "20 seconds"

const takeTurn = (name: string): Effect.Effect<void, Failure, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const file = path.join(yield* (yield* Workspace).local, "locks", "targets", `${name}.lock`)
    if (yield* tryLock(file)) return
    const problem = `Another command is writing to the targets of ${name}, or watching them.`
    yield* Effect.log(`${problem} Waiting up to ${PATIENCE}.`)
    yield* Effect.timeoutFail(Effect.interruptible(lock(file)), {
      duration: PATIENCE,
      onTimeout: () =>
        new InvalidInput({ problem, next: "Stop it or wait for it to end, then run the command again." }),
    })
  })

/** What other commands may be using too: a lab that is up, or the adapter's `url` targets. */
const sharedBy = (unit: Unit, side: Side): Effect.Effect<string | undefined, Failure, Workspace> =>
  Effect.gen(function* () {
    const { url, lab, uses } = unit.adapterSettings[side]
    if (url !== undefined) return unit.adapter
    const stack = lab ?? uses
    if (stack === undefined) return undefined
    const { mustExist } = yield* Effect.promise(() => import("../lab/runtime/stack/stack.ts"))
    const { readState } = yield* Effect.promise(() => import("../lab/runtime/stack/state.ts"))
    yield* mustExist((yield* Workspace).root, stack)
    return (yield* readState(stack))?.alive ? stack : undefined
  })

/**
 * A Lab whose shared targets serve one command of the workspace at a time, for a unit that writes or is watched. Two
 * scenarios at once would see each other's writes, and blame a target for them.
 */
export const LabInTurns: Layer.Layer<Lab, never, Lab | Workspace> = Layer.scoped(
  Lab,
  Effect.gen(function* () {
    const lab = yield* Lab
    const workspace = yield* Workspace
    const turns = yield* RcMap.make({ lookup: takeTurn })
    return {
      ...lab,
      acquire: (unit, side) =>
        Effect.gen(function* () {
          const shared = unit.settings.mutations || isWatched(unit) ? yield* sharedBy(unit, side) : undefined
          if (shared !== undefined) yield* RcMap.get(turns, shared)
          return yield* lab.acquire(unit, side)
        }).pipe(Effect.provideService(Workspace, workspace)),
    }
  }),
)
