import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import { once } from "node:events"
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises"

export type Argv = ReadonlyArray<string>

export interface Ended {
  readonly code: number
  /** Reads after the program's name. */
  readonly how: string
}

/** A program under way, here or inside a lab. */
export interface Running {
  /** Never rejects. */
  readonly ended: Promise<Ended>
  /** The last whole lines of what it printed, unmasked. */
  readonly output: () => string
}

export interface ChildOptions {
  readonly cwd?: string
  /** Laid over the harness's environment. */
  readonly env?: NodeJS.ProcessEnv
  /** How many pipes it gets, counting the standard three. */
  readonly pipes?: number
}

const KEPT_CHARACTERS = 32 * 1024
const GRACE_MS = 2000
const DRAIN_MS = 100

/** Keeps the end of some output. It starts on a line, since half a secret would get past masking. */
export const makeTail = (): { readonly add: (text: string) => void; readonly text: () => string } => {
  let kept = ""
  let midLine = false
  return {
    add: (text) => {
      kept += text
      if (kept.length < 2 * KEPT_CHARACTERS) return
      kept = kept.slice(-KEPT_CHARACTERS)
      midLine = true
    },
    text: () => (midLine ? kept.replace(/^[^\n]*\n?/, "") : kept),
  }
}

export const exitedWith = (code: number): Ended => ({ code, how: `exited with code ${code}` })

/**
 * A shell of its own session that runs `script` once it is released, or once the harness is gone, however that came
 * about: the kernel closes its input either way. `$line` is the one line that it may be told meanwhile.
 */
export const watchdog = (script: string, args: Argv = []): { tell(line: string): void; release(): Promise<void> } => {
  const shell = spawn("/bin/sh", ["-c", `read line; read _; ${script}`, "watchdog", ...args], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  })
  const exited = once(shell, "exit")
  shell.stdin.on("error", () => {})
  return {
    tell: (line) => void shell.stdin.write(`${line}\n`),
    release: async () => {
      shell.stdin.end()
      await exited
    },
  }
}

/** What the harness starts must not be able to unmask a fixture or sign a verdict. */
const inherited = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^HARNESS_\w*(KEY|TOKEN)/.test(name)))

const endOf = (child: ChildProcessWithoutNullStreams): Promise<Ended> =>
  new Promise((resolve) => {
    const closed = new Promise((done) => child.on("close", done))
    child.on("error", (error: NodeJS.ErrnoException) =>
      resolve({ code: 127, how: error.code === "ENOENT" ? "was not found" : `could not start (${error.code})` }),
    )
    child.on("exit", async (code, by) => {
      // Its last words may still be in the pipe, which a grandchild may hold open for ever.
      await atMost(DRAIN_MS, closed)
      // After a stall the timer runs before the pipe has been looked at.
      await nextTurn()
      resolve(code === null ? { code: 128, how: `was ended by ${by}` } : exitedWith(code))
    })
  })

/** A negative id names a process group. */
export const signal = (pid: number, name: NodeJS.Signals): void => {
  try {
    process.kill(pid, name)
  } catch {
    // It is gone already.
  }
}

/** Waits for `work`, but no longer than `ms`. Unlike an Effect's time-out, this also holds inside a finalizer. */
export const atMost = (ms: number, work: Promise<unknown>): Promise<unknown> =>
  Promise.race([work, sleep(ms, undefined, { ref: false })])

export interface Child extends Running {
  readonly process: ChildProcessWithoutNullStreams
}

/** Starts a program in a process group of its own, which ends with the scope or with the harness. */
export const startChild = (argv: Argv, options: ChildOptions = {}): Effect.Effect<Child, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => {
      const guard = watchdog('[ -z "$line" ] || kill -KILL "-$line"')
      const child = spawn(argv[0]!, argv.slice(1), {
        cwd: options.cwd,
        env: { ...inherited(), ...options.env },
        detached: true,
        stdio: Array.from({ length: options.pipes ?? 3 }, () => "pipe" as const),
      })
      guard.tell(String(child.pid ?? ""))
      const tail = makeTail()
      child.stdin.on("error", () => {})
      for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", tail.add)
      return { process: child, ended: endOf(child), output: tail.text, guard }
    }),
    ({ process: child, ended, guard }) =>
      Effect.promise(async () => {
        if (child.pid !== undefined) signal(-child.pid, "SIGTERM")
        await atMost(GRACE_MS, ended)
        await guard.release()
        await ended
        for (const stream of child.stdio) stream?.destroy()
      }),
  )

export interface Finished extends Ended {
  readonly output: string
  readonly timedOut: boolean
}

/** Runs a program to its end, or stops it after `timeoutMs`. */
export const finish = <E>(
  start: Effect.Effect<Running, E, Scope.Scope>,
  timeoutMs: number,
): Effect.Effect<Finished, E> =>
  Effect.scoped(
    Effect.flatMap(start, (running) =>
      Effect.timeoutTo(
        Effect.promise(() => running.ended),
        {
          duration: timeoutMs,
          onSuccess: (ended) => ({ ...ended, timedOut: false }),
          onTimeout: () => ({ code: 124, how: `did not finish in ${timeoutMs} ms`, timedOut: true }),
        },
      ).pipe(Effect.map((ended) => ({ ...ended, output: running.output() }))),
    ),
  )

/** Starts a program that reads nothing. */
export const startQuiet = (argv: Argv, options?: ChildOptions): Effect.Effect<Running, never, Scope.Scope> =>
  Effect.tap(startChild(argv, options), (child) => void child.process.stdin.end())
