import * as Effect from "effect/Effect"
import { mkdir, readFile, rm } from "node:fs/promises"
import path from "node:path"
import writeFileAtomic from "write-file-atomic"
import { type InvalidInput, newerFormat, type StorageFailed } from "../../../kernel/model/failure.ts"
import { orAbsent, storage } from "../../../kernel/model/storage.ts"
import { Workspace } from "../../../kernel/services/workspace.ts"
import type { Booted } from "./boot.ts"

const STATE_VERSION = 1
const STATE_FILE = "state.json"

export type Phase =
  | { readonly status: "BOOTING"; readonly service?: string }
  | { readonly status: "READY"; readonly booted: Booted }
  | { readonly status: "FAILED"; readonly detail: string; readonly remedy?: string | undefined }

/** What the supervisor of a lab that was put up last wrote. */
export type State = Phase & {
  readonly digest: string
  readonly pid: number
  /** Whether that supervisor is still there. */
  readonly alive: boolean
}

export const stateFolder = (stack: string): Effect.Effect<string, StorageFailed, Workspace> =>
  Effect.gen(function* () {
    const folder = path.join(yield* (yield* Workspace).local, "labs", stack)
    yield* storage(`make ${folder}`, () => mkdir(folder, { recursive: true }))
    return folder
  })

const withFile = <A>(stack: string, work: (file: string) => Promise<A>): Effect.Effect<A, StorageFailed, Workspace> =>
  Effect.flatMap(stateFolder(stack), (folder) =>
    storage(`use the state in ${folder}`, () => work(path.join(folder, STATE_FILE))),
  )

type Written = Phase & Pick<State, "digest" | "pid"> & { readonly version: number; readonly identity?: string }

const readWritten = async (file: string): Promise<Written | null> =>
  JSON.parse((await readFile(file, "utf8").catch(orAbsent)) ?? "null")

/** Tells a running process from any other that has had its id, before or since a reboot. */
export const identityOf = async (pid: number): Promise<string | undefined> => {
  const stat = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => undefined)
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ")
  if (fields === undefined || fields[0] === "Z") return undefined
  return `${(await readFile("/proc/sys/kernel/random/boot_id", "utf8")).trim()}/${fields[19]}`
}

export const writeState = (
  stack: string,
  digest: string,
  phase: Phase,
): Effect.Effect<void, StorageFailed, Workspace> =>
  withFile(stack, async (file) => {
    const state = {
      version: STATE_VERSION,
      digest,
      pid: process.pid,
      identity: await identityOf(process.pid),
      ...phase,
    }
    await writeFileAtomic(file, JSON.stringify(state, null, 2))
  })

export const forgetState = (stack: string): Effect.Effect<void, StorageFailed, Workspace> =>
  withFile(stack, (file) => rm(file, { force: true }))

/** Returns once the state is gone or names another supervisor, since `lab down` could no longer find this one. */
export const untilForgotten = (stack: string): Effect.Effect<void, StorageFailed, Workspace> =>
  Effect.flatMap(stateFolder(stack), (folder) =>
    storage(`read the state in ${folder}`, () => readWritten(path.join(folder, STATE_FILE))).pipe(
      Effect.delay("1 second"),
      Effect.repeat({ while: (written) => written?.pid === process.pid }),
      Effect.asVoid,
    ),
  )

/** Undefined for a lab that is down. A failed boot is remembered until the next `up` or `down`. */
export const readState = (stack: string): Effect.Effect<State | undefined, StorageFailed | InvalidInput, Workspace> =>
  Effect.gen(function* () {
    const read = withFile(stack, readWritten)
    const written = yield* read
    if (written === null) return undefined
    if (written.version > STATE_VERSION) {
      return yield* newerFormat(`The state of the lab ${stack}`, written.version, STATE_VERSION)
    }
    const identity = yield* Effect.promise(() => identityOf(written.pid))
    if (identity !== undefined && identity === written.identity) return { ...written, alive: true }
    // It may have written why it failed between the two looks.
    const last = yield* read
    return last?.status === "FAILED" ? { ...last, alive: false } : undefined
  })

/** Waits out a boot that is under way, and tells of its progress. */
export const settledState = (stack: string): ReturnType<typeof readState> =>
  Effect.gen(function* () {
    let told: string | undefined
    for (;;) {
      const state = yield* readState(stack)
      if (state?.status !== "BOOTING") return state
      if (state.service !== told) yield* Effect.log(`Lab ${stack}: starting ${(told = state.service)}`)
      yield* Effect.sleep(25)
    }
  })
