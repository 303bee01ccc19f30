import { type ChildProcess, execFile, spawn } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import path from "node:path"
import { promisify } from "node:util"
import { reservePort } from "../../src/lab/runtime/ports.ts"
import { serverFolder } from "./daemon.ts"

const INSTALLS = "/usr/lib/postgresql"
const PASSWORD = "made-up-password"
const NOBODY = 65534

const run = promisify(execFile)

function program(name: string): string {
  const versions = fs.existsSync(INSTALLS) ? fs.readdirSync(INSTALLS).sort((a, b) => Number(b) - Number(a)) : []
  const file = versions.map((version) => path.join(INSTALLS, version, "bin", name)).find(fs.existsSync)
  if (file === undefined) throw new Error("PostgreSQL is not installed: run `npm run labs:setup`")
  return file
}

export interface Postgres {
  /** Of the database `postgres`, with the superuser's password in it. */
  readonly url: string
  readonly port: number
  readonly password: string
  /** Runs SQL through psql, and gives the rows: one a line, with `|` between columns. */
  readonly sql: (text: string, url?: string) => Promise<string>
  /** Makes an empty database, and gives its URL. */
  readonly database: () => Promise<string>
  /** Ends every process of the server at once, with no checkpoint. The next `start` recovers from the log. */
  readonly crash: () => Promise<void>
  readonly start: () => Promise<void>
  /** Ends the server and removes its files. */
  readonly stop: () => Promise<void>
}

/** A real server on a free loopback port, with durable commits. Call `stop` in `afterAll`. */
export async function startPostgres({
  logical = false,
  settings = {} as Record<string, string>,
} = {}): Promise<Postgres> {
  const folder = serverFolder("postgres")
  const data = path.join(folder, "data")
  // PostgreSQL refuses to run as root.
  const as = { cwd: folder, ...(process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {}) }
  if (as.uid !== undefined) fs.chownSync(folder, NOBODY, NOBODY)
  fs.writeFileSync(path.join(folder, "password"), PASSWORD)
  const init = ["--username=postgres", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--locale=C"]
  await run(program("initdb"), [...init, "--no-sync", data], as)

  const { port } = await reservePort()
  const urlOf = (database: string): string => `postgres://postgres:${PASSWORD}@127.0.0.1:${port}/${database}`
  const all = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    wal_level: logical ? "logical" : "replica",
    ...settings,
  }
  const flags = Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`])
  let server: ChildProcess
  let databases = 0

  const quit = (): void => void server.kill("SIGQUIT")
  const start = (): Promise<void> =>
    new Promise((resolve, reject) => {
      let log = ""
      server = spawn(program("postgres"), ["-D", data, ...flags], { ...as, stdio: ["ignore", "ignore", "pipe"] })
      process.once("exit", quit)
      server.once("exit", () => {
        process.off("exit", quit)
        reject(new Error(`PostgreSQL did not start:\n${log}`))
      })
      server.stderr!.on("data", (text) => {
        log = (log + text).slice(-4000)
        if (log.includes("ready to accept connections")) resolve()
      })
    })
  const crash = async (): Promise<void> => {
    if (server.exitCode !== null || server.signalCode !== null) return
    quit()
    await once(server, "exit")
  }
  const sql = async (text: string, url = urlOf("postgres")): Promise<string> =>
    (await run(program("psql"), ["-XAtq", "-v", "ON_ERROR_STOP=1", "-c", text, url])).stdout.trim()

  await start()
  return {
    url: urlOf("postgres"),
    port,
    password: PASSWORD,
    sql,
    async database() {
      const name = `test_${++databases}`
      await sql(`CREATE DATABASE ${name}`)
      return urlOf(name)
    },
    crash,
    start,
    async stop() {
      await crash()
      fs.rmSync(folder, { recursive: true, force: true })
    },
  }
}
