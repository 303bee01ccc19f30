import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { writeHistory } from "../../bench/work-ledger-history.ts"
import { Site } from "./site.ts"

export const EVENTS = 2000
export const SUBJECT = "acct-1007"
export const MAIL_HOST = "mail.example.org"
export const VERIFY = ["verify", "shop", "items"]

/** Every tenth request holds an address, which goes to the vault. The subject is in each of the three segments. */
export const requestAt = (n: number): string =>
  `/accounts/acct-${1000 + (n % 250)}?n=${n}${n % 10 === 7 ? `&email=user${n}@${MAIL_HOST}` : ""}`
export const REQUESTS = Array.from({ length: 2100 }, (_, n) => requestAt(n))

const TARGET = fileURLToPath(new URL("target.mjs", import.meta.url))

/** How far a workspace has come. */
export type Stage = "approved" | "recorded" | "verified"

export interface Variant {
  /** Whether the harness starts the targets itself. */
  readonly commands: boolean
  readonly drifted: boolean
}

/** What all rounds share: the input files, the running targets, and workspaces to copy. */
export class World {
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "harness-soak-")))
  readonly traffic = path.join(this.folder, "traffic.sh")
  readonly history = path.join(this.folder, "history.ndjson")
  private readonly servers: Array<ChildProcess> = []
  private urls: ReadonlyArray<string> = []

  private async serve(...args: Array<string>): Promise<string> {
    const server = spawn(process.execPath, [TARGET, ...args], { env: { PORT: "0" }, stdio: ["ignore", "pipe", 2] })
    this.servers.push(server)
    return `http://127.0.0.1:${Number.parseInt((await once(server.stdout!, "data"))[0])}`
  }

  async open(): Promise<void> {
    this.urls = await Promise.all([this.serve(), this.serve(), this.serve("drifted")])
    fs.writeFileSync(this.traffic, REQUESTS.map((request) => `curl '${this.urls[0]}${request}'\n`).join(""))
    await writeHistory(this.history, EVENTS)
    const plain = { commands: false, drifted: false }
    const approved = this.site("approved", undefined, plain)
    await approved.must(["mask", "approve", "shop", "items", "--by", "soak", "--reason", "made-up data"])
    await this.site("recorded", "approved", plain).must(["record", "shop", "items", "--from", this.traffic])
    await this.site("verified", "recorded", { ...plain, drifted: true }).must(VERIFY, 1)
  }

  site(name: string, from: Stage | undefined, { commands, drifted }: Variant): Site {
    const site = new Site(path.join(this.folder, name))
    if (from === undefined) fs.mkdirSync(site.root)
    else fs.cpSync(path.join(this.folder, from), site.root, { recursive: true })
    const target = (url: string | undefined, ...args: Array<string>): object =>
      commands ? { command: [process.execPath, TARGET, ...args] } : { url }
    const [legacy, same, other] = this.urls
    const candidate = { ...(drifted ? target(other, "drifted") : target(same)), sources: ["rewrite.js"] }
    const config = { adapters: { shop: { legacy: target(legacy), candidate, units: { items: {} } } } }
    fs.writeFileSync(site.path("rewrite.js"), "")
    fs.writeFileSync(site.path("harness.config.ts"), `export default ${JSON.stringify(config)}\n`)
    return site
  }

  stopServers(): void {
    for (const server of this.servers) server.kill()
  }
}
