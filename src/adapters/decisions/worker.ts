import type { createJiti } from "jiti"
import { jsonCopy } from "./json-copy.ts"

// What runs inside a side's thread. The executable is bundled, so the thread is given these functions' source text,
// and they refer to nothing outside themselves.

export interface WorkerData {
  readonly jiti: string
  readonly root: string
  readonly file: string
  readonly options: Parameters<typeof createJiti>[1]
}

/** The first message says whether the module loaded. Each later one answers the oldest open event. */
export interface WorkerReply {
  readonly problem?: string
  /** What the logic threw, which may quote the event. */
  readonly thrown?: string
  readonly result?: unknown
  /** The clock or source of randomness that was read, for this event or while loading. */
  readonly read?: string
}

/** Calls `note` on each read of a clock or of randomness. */
const watch = (load: NodeJS.Require, note: (name: string) => void): void => {
  const crypto = load("node:crypto") as typeof import("node:crypto")
  const watched: Record<string, [object, string]> = {
    Date: [Date, "now"],
    Math: [Math, "random"],
    performance: [performance, "now"],
    "process.hrtime": [process.hrtime, "bigint"],
    process: [process, "hrtime uptime"],
    webcrypto: [crypto.webcrypto, "getRandomValues randomUUID"],
    crypto: [crypto, "randomBytes randomFill randomFillSync randomInt randomUUID"],
  }
  for (const [owner, [holder, names]] of Object.entries(watched)) {
    for (const name of names.split(" ")) {
      const value = new Proxy(Reflect.get(holder, name), {
        apply: (target, self, args) => (note(`${owner}.${name}()`), Reflect.apply(target, self, args)),
      })
      Object.defineProperty(holder, name, { value, writable: true, configurable: true })
    }
  }
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (target) => (note("Date()"), target()),
    construct: (target, args, child) => (
      args.length === 0 && note("new Date()"),
      Reflect.construct(target, args, child)
    ),
  })
  load("node:module").syncBuiltinESMExports()
}

const serve = async (load: NodeJS.Require, watchReads: typeof watch, copy: typeof jsonCopy): Promise<void> => {
  const { parentPort, workerData } = load("node:worker_threads") as typeof import("node:worker_threads")
  const { jiti, root, file, options } = workerData as WorkerData
  const reply = (message: WorkerReply): void => parentPort!.postMessage(message)
  const words = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause))
  const loader = (load(jiti) as typeof import("jiti")).createJiti(root, options)
  let decide: unknown
  let readAtLoad: string | undefined
  let read: string | undefined
  watchReads(load, (name) => {
    if (decide !== undefined) read ??= name
    // While loading, only the user's own code counts: the compiler and libraries time themselves.
    else if (
      !/node_modules|node:|\[worker eval\]/.test(
        new Error().stack?.split("\n").find((frame, at) => at > 2 && !frame.includes("<anonymous>)")) ?? "node:",
      )
    )
      readAtLoad ??= name
  })
  try {
    decide = await loader.import(file, { default: true })
  } catch (cause) {
    return reply({ problem: "does not load", thrown: words(cause) })
  }
  if (typeof decide !== "function") return reply({ problem: "has no function as its default export" })
  reply({})

  const answer = async (event: string): Promise<WorkerReply> => {
    let stage = "threw"
    try {
      read = readAtLoad
      const returned = await (decide as (event: unknown) => unknown)(JSON.parse(event))
      stage = "gave a malformed result"
      return { result: copy(returned), read }
    } catch (cause) {
      return { problem: stage, thrown: words(cause) }
    }
  }
  // One event at a time, so that a read or a hang is laid to the right one.
  let queue = Promise.resolve()
  parentPort!.on("message", (events: ReadonlyArray<string>) => {
    queue = queue.then(async () => {
      for (const event of events) reply(await answer(event))
    })
  })
}

/** `__name` is a helper that some compilers call from the functions they emit. */
export const WORKER_SOURCE = `const __name = (target) => target; (${serve})(require, ${watch}, ${jsonCopy})`
