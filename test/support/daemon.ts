import { spawn } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import net from "node:net"
import os from "node:os"
import path from "node:path"
import { setTimeout as sleep } from "node:timers/promises"

// It imports no test runner, so that the benchmarks can use it too.

const PATIENCE_MS = 90_000

/** A program that Debian installs at `file`. A missing one fails the test. */
export function installed(file: string): string {
  if (!fs.existsSync(file)) throw new Error(`${file} is not installed: run \`npm run labs:setup\``)
  return file
}

export const serverFolder = (name: string): string => fs.mkdtempSync(path.join(os.tmpdir(), `harness-${name}-`))

export interface Launch<A> {
  readonly command: ReadonlyArray<string>
  /** Where it runs. `stop` removes it. */
  readonly folder?: string | undefined
  /** Its whole environment, but for PATH and HOME. This process's when left out. */
  readonly env?: NodeJS.ProcessEnv
  /** Is tried, with the server's stderr so far, until it succeeds. */
  readonly ready: (log: string) => Promise<A>
}

export type Running<A> = A & { readonly stop: () => Promise<void> }

export async function startServer<A>({ command, folder, env, ready }: Launch<A>): Promise<Running<A>> {
  // It ends with this process, however that ends.
  const child = spawn("setpriv", ["--pdeathsig", "KILL", ...command], {
    cwd: folder,
    env: env && { PATH: process.env.PATH, HOME: folder, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  })
  const exited = once(child, "exit")
  let log = ""
  child.stderr.on("data", (text) => (log += text))
  const stop = async (): Promise<void> => {
    child.kill("SIGKILL")
    await exited
    if (folder) fs.rmSync(folder, { recursive: true, force: true })
  }
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(100)) {
    try {
      return { ...(await ready(log)), stop }
    } catch (cause) {
      if (Date.now() < deadline && child.exitCode === null) continue
      await stop()
      throw new Error(`${command[0]} did not start:\n${log}`, { cause })
    }
  }
}

/** A server that is ready once its port is open. A pattern finds the port in its stderr. */
export const daemon = (
  command: ReadonlyArray<string>,
  listens: number | RegExp,
  folder?: string,
): Promise<Running<{ readonly port: number }>> =>
  startServer({
    command,
    folder,
    async ready(log) {
      const port = typeof listens === "number" ? listens : Number(listens.exec(log)![1])
      const socket = net.connect(port, "127.0.0.1")
      await once(socket, "connect")
      socket.destroy()
      return { port }
    },
  })
