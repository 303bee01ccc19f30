import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { open } from "node:fs/promises"
import path from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import type { Failure, StorageFailed } from "../../../kernel/model/failure.ts"
import { lock } from "../../../kernel/model/lock.ts"
import { storage } from "../../../kernel/model/storage.ts"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import { Workspace } from "../../../kernel/services/workspace.ts"
import { type Argv, signal } from "../child.ts"
import { boot, type BootNeeds } from "./boot.ts"
import { logPath } from "./service.ts"
import { mustExist, type Stack } from "./stack.ts"
import {
  forgetState,
  identityOf,
  type Phase,
  readState,
  settledState,
  type State,
  stateFolder,
  untilForgotten,
  writeState,
} from "./state.ts"
import { confirmed } from "./status.ts"

// A lab that is up belongs to a supervisor: a detached harness process that boots it and holds its relays.

/** Set for the harness that is to be the supervisor. */
export const SUPERVISOR = "HARNESS_LAB_SUPERVISOR"

const POLL_MS = 20
const STOP_MS = 30_000

/** Keeps a lab up until it is interrupted or forgotten. A service that dies leaves the others running, for the taps to notice. */
export const supervise = (stack: Stack): Effect.Effect<never, LabBootFailed | Failure, BootNeeds> =>
  Effect.gen(function* () {
    const workspace = yield* Workspace
    const say = (phase: Phase): Effect.Effect<void, StorageFailed> =>
      Effect.provideService(writeState(stack.name, stack.digest, phase), Workspace, workspace)
    const sayFailed = (error: LabBootFailed | Failure): ReturnType<typeof say> =>
      error._tag === "LabBootFailed"
        ? say({ status: "FAILED", detail: error.detail, remedy: error.remedy })
        : say({ status: "FAILED", detail: error.message })
    yield* say({ status: "BOOTING" })
    return yield* Effect.gen(function* () {
      const { booted, loss } = yield* boot(stack, { onService: (service) => say({ status: "BOOTING", service }) })
      yield* say({ status: "READY", booted })
      yield* Effect.flatMap(loss, sayFailed)
      return yield* Effect.never
    }).pipe(
      Effect.scoped,
      Effect.tapError(sayFailed),
      Effect.raceFirst(Effect.andThen(untilForgotten(stack.name), Effect.interrupt)),
    )
  })

/** One caller at a time decides whether a supervisor has to start or stop. */
const inTurn = <A, E>(stack: string, work: Effect.Effect<A, E, Workspace>): Effect.Effect<A, E | Failure, Workspace> =>
  Effect.scoped(Effect.flatMap(stateFolder(stack), (folder) => Effect.andThen(lock(path.join(folder, "turn")), work)))

const isRunning = (pid: number): Effect.Effect<boolean> => Effect.promise(async () => !!(await identityOf(pid)))

/** Returns once the supervisor has taken its lab down and is gone. */
const stop = (pid: number): Effect.Effect<void> =>
  Effect.promise(async () => {
    const identity = await identityOf(pid)
    for (let waited = 0; identity !== undefined && (await identityOf(pid)) === identity; waited += POLL_MS) {
      if (waited === 0 || waited === STOP_MS) signal(pid, waited === 0 ? "SIGTERM" : "SIGKILL")
      await sleep(POLL_MS)
    }
  })

const clear = (stack: string, state: State | undefined): Effect.Effect<void, StorageFailed, Workspace> =>
  Effect.andThen(state?.alive ? stop(state.pid) : Effect.void, forgetState(stack))

/** Needs no manifest, so a lab whose folder was broken or removed meanwhile can still be stopped. */
export const takeDown = (stack: string): Effect.Effect<void, Failure, Workspace> =>
  Effect.gen(function* () {
    const { root } = yield* Workspace
    if (!existsSync(path.join(root, logPath(stack)))) yield* mustExist(root, stack)
    yield* inTurn(
      stack,
      Effect.flatMap(readState(stack), (state) => clear(stack, state)),
    )
  })

/** Where a supervisor that dies before it has written any state can still say why. */
const SUPERVISOR_LOG = "supervisor.log"

const launch = (stack: string, [program, ...args]: Argv): Effect.Effect<number, StorageFailed, Workspace> =>
  Effect.gen(function* () {
    const { root } = yield* Workspace
    const log = path.join(yield* stateFolder(stack), SUPERVISOR_LOG)
    return yield* storage("start the lab's supervisor", async () => {
      const stderr = await open(log, "w")
      const env = { ...process.env, [SUPERVISOR]: "1" }
      const child = spawn(program!, args, { cwd: root, env, detached: true, stdio: ["ignore", "ignore", stderr.fd] })
      await once(child, "spawn").finally(() => stderr.close())
      child.unref()
      return child.pid!
    })
  })

/** Leaves the lab READY or FAILED. `supervisor` is the command line that ends in `supervise`. */
export const putUp = (stack: Stack, supervisor: Argv): Effect.Effect<State, LabBootFailed | Failure, Workspace> =>
  Effect.suspend(() => {
    const { name } = stack
    let mine: number | undefined
    const start = Effect.gen(function* () {
      const state = yield* confirmed(stack, yield* readState(name))
      if (state !== undefined && state.status !== "FAILED" && state.digest === stack.digest) return
      yield* clear(name, state)
      mine = yield* launch(name, supervisor)
      while ((yield* readState(name)) === undefined && (yield* isRunning(mine))) yield* Effect.sleep(POLL_MS)
    })
    const gone = new LabBootFailed({
      detail: `The lab ${name} was taken down, or its supervisor ended, before it was ready.`,
      remedy: `Read .harness/labs/${name}/${SUPERVISOR_LOG}, then run \`harness lab up ${name}\` again.`,
    })
    return inTurn(name, start).pipe(
      Effect.andThen(settledState(name)),
      Effect.flatMap((state) => (state === undefined ? gone : Effect.succeed(state))),
      Effect.onInterrupt(() => (mine === undefined ? Effect.void : stop(mine))),
    )
  })
