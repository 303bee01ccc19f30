import { spawn } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import net from "node:net"
import os from "node:os"
import path from "node:path"
import { vi } from "vitest"

/** A program that Debian installs at `file`. A missing one fails the test. */
export function installed(file: string) {
  if (!fs.existsSync(file)) throw new Error(`${file} is not installed: run \`npm run labs:setup\``)
  return file
}

export const serverFolder = (name: string) => fs.mkdtempSync(path.join(os.tmpdir(), `harness-${name}-`))

/** Starts a server and waits for its port, which a pattern finds in its stderr. `stop` kills it and removes `folder`. */
export async function daemon(command: string[], listens: number | RegExp, folder?: string) {
  // It ends with this process, however that ends.
  const child = spawn("setpriv", ["--pdeathsig", "KILL", ...command], {
    cwd: folder,
    stdio: ["ignore", "ignore", "pipe"],
  })
  const exited = once(child, "exit")
  let log = ""
  child.stderr.on("data", (text) => (log += text))
  const open = async () => {
    const port = typeof listens === "number" ? listens : Number(listens.exec(log)![1])
    const socket = net.connect(port, "127.0.0.1")
    await once(socket, "connect")
    socket.destroy()
    return port
  }
  const port = await Promise.race([
    vi.waitFor(open, { timeout: 60_000, interval: 50 }),
    exited.then(() => Promise.reject(new Error(`${command[0]} did not start:\n${log}`))),
  ])
  return {
    port,
    async stop() {
      child.kill("SIGKILL")
      await exited
      if (folder) fs.rmSync(folder, { recursive: true, force: true })
    },
  }
}
