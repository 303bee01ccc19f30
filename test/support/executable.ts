import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import path from "node:path"
import { setTimeout as sleep } from "node:timers/promises"

// It imports no test runner, so that the soak and the benchmarks can use it too.

export interface Ended {
  /** The exit code, or the signal that ended it. */
  readonly code: number | string
  readonly stdout: string
  readonly stderr: string
}

export interface Started {
  readonly child: ChildProcess
  readonly output: Omit<Ended, "code">
  readonly done: Promise<Ended>
  /** Waits until stderr shows `pattern`. Rejects if the process ends first. */
  readonly says: (pattern: RegExp) => Promise<RegExpExecArray>
}

/** Starts the executable that `HARNESS_BIN` names, or else the built one. */
export function startHarness(cwd: string, args: ReadonlyArray<string>, env: NodeJS.ProcessEnv = {}): Started {
  const executable = process.env.HARNESS_BIN ?? "dist/bin/harness.js"
  const child = spawn(process.execPath, [path.resolve(executable), ...args], {
    cwd,
    env: { ...process.env, GITHUB_ACTIONS: "", NO_COLOR: undefined, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  })
  const output = { stdout: "", stderr: "" }
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text))
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text))
  let isOver = false
  const done = once(child, "close").then(([code, signal]) => ((isOver = true), { code: code ?? signal, ...output }))
  const says = async (pattern: RegExp): Promise<RegExpExecArray> => {
    while (!pattern.test(output.stderr)) {
      if (isOver) throw new Error(`harness ${args[0]} ended without saying ${pattern}:\n${output.stderr}`)
      await sleep(10)
    }
    return pattern.exec(output.stderr)!
  }
  return { child, output, done, says }
}

/** A verdict as `--ci` prints it, without the three fields that differ in every run. */
export const lasting = (verdict: string): string =>
  verdict.replace(/("(?:verdictId|generatedAt|evidenceBundle)": ?)"[^"]*"/g, '$1""')
