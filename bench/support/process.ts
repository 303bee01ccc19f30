import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"

export interface Ran {
  readonly code: number
  readonly stdout: string
  readonly seconds: number
  /** The most memory that it held, as Linux counts it. */
  readonly megabytes: number
}

export interface Started {
  readonly child: ChildProcess
  readonly done: Promise<Ran>
  /** Waits until its output shows `pattern`. */
  readonly says: (pattern: RegExp) => Promise<RegExpExecArray>
}

const peakOf = (pid: number | undefined): number => {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1000
  } catch {
    return 0
  }
}

export const start = ([program, ...args]: ReadonlyArray<string>, cwd?: string): Started => {
  const began = performance.now()
  const child = spawn(program!, args, { cwd })
  let [stdout, output, megabytes] = ["", "", 0]
  child.stdout.on("data", (text) => ((stdout += text), (output += text)))
  child.stderr.on("data", (text) => (output += text))
  const watch = setInterval(() => (megabytes = Math.max(megabytes, peakOf(child.pid))), 100).unref()
  const done = once(child, "close").then(([code]) => {
    clearInterval(watch)
    if (code === 3) throw new Error(output)
    return { code: code as number, stdout, seconds: (performance.now() - began) / 1000, megabytes }
  })
  const says: Started["says"] = async (pattern) => {
    while (!pattern.test(output)) {
      if (child.exitCode !== null) throw new Error(`${program} ended early:\n${output}`)
      await new Promise((resolve) => setTimeout(resolve, 10))
    }
    return pattern.exec(output)!
  }
  return { child, done, says }
}

export const run = (command: ReadonlyArray<string>, cwd?: string): Promise<Ran> => start(command, cwd).done

/** Work in this process, as a run. */
export const timed = (work: () => unknown) => async (): Promise<{ readonly seconds: number }> => {
  const began = performance.now()
  work()
  return { seconds: (performance.now() - began) / 1000 }
}

/** The run with the median time. */
export const median = async <A extends { readonly seconds: number }>(
  runs: number,
  once: () => Promise<A>,
): Promise<A> => {
  const results: Array<A> = []
  while (results.length < runs) results.push(await once())
  return results.sort((a, b) => a.seconds - b.seconds)[runs >> 1]!
}
