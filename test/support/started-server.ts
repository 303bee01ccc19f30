import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { freePort } from "../../src/lab/runtime/ports.ts"

// It imports no test runner, so that the benchmarks can use it too.

export interface Launch<A> {
  readonly command: readonly [string, ...Array<string>]
  readonly env?: NodeJS.ProcessEnv
  /** Is tried until it succeeds. */
  readonly ready: () => Promise<A>
}

/** Starts a server on a free loopback port, in a folder of its own, which `stop` removes. */
export async function startServer<A>(
  launch: (port: number) => Launch<A>,
): Promise<A & { readonly stop: () => Promise<void> }> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "harness-server-"))
  const { command, env, ready } = launch(await Effect.runPromise(Effect.scoped(freePort)))
  // It ends with this process, however that ends.
  const child = spawn("setpriv", ["--pdeathsig", "KILL", ...command], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, ...env },
    stdio: "ignore",
  })
  const exited = once(child, "exit")
  const stop = async (): Promise<void> => {
    child.kill("SIGKILL")
    await exited
    fs.rmSync(folder, { recursive: true, force: true })
  }
  for (const deadline = Date.now() + 60_000; ; await sleep(200)) {
    try {
      return { ...(await ready()), stop }
    } catch (cause) {
      if (Date.now() < deadline && child.exitCode === null) continue
      await stop()
      throw new Error(`${command[0]} did not start`, { cause })
    }
  }
}
