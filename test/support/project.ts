import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { expect, onTestFinished } from "vitest"
import { startHarness } from "./executable.ts"
import { type Behaviour, call, type Call, serve } from "./servers.ts"

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "harness-test-"))
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** A user's folder, driven through the executable. */
export class Project {
  constructor(
    readonly root = scratchFolder(),
    readonly env: NodeJS.ProcessEnv = {},
  ) {}

  path = (name: string) => path.resolve(this.root, name)

  read = (name: string) => fs.readFileSync(this.path(name), "utf8")

  write(name: string, content: string | Buffer) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true })
    fs.writeFileSync(this.path(name), content)
  }

  configure(config: object) {
    this.write("harness.config.ts", `export default ${JSON.stringify(config, null, 2)}\n`)
  }

  start(args: string[], env: NodeJS.ProcessEnv = {}) {
    const started = startHarness(this.root, args, { ...this.env, ...env })
    onTestFinished(() => void started.child.kill("SIGKILL"))
    return started
  }

  run = (...args: string[]) => this.start(args).done

  /** Runs a command that has to exit 0. */
  async must(...args: string[]) {
    const result = await this.run(...args)
    expect(result.code, result.stderr + result.stdout).toBe(0)
    return result
  }

  /** Runs a command with `--ci`, and gives the object that it prints, with `code`. */
  async ci(...args: string[]) {
    const { code, stdout, stderr } = await this.run(...args, "--ci")
    expect(stdout, stderr).not.toBe("")
    return { code, ...JSON.parse(stdout) }
  }
}

export interface Shop {
  legacy: Behaviour
  /** Legacy's when left out. */
  candidate?: Behaviour
  unit?: object
  adapter?: object
  /** Merged into each target's settings. */
  target?: object
  /** Merged into the top of the configuration. */
  config?: object
}

/** Two servers and a signed-off workspace with the adapter `shop` and its unit `items`. */
export async function shop(options: Shop) {
  const legacy = await serve(options.legacy)
  const candidate = await serve(options.candidate ?? options.legacy)
  const project = new Project()
  project.write("rewrite/main.js", "// one\n")
  const adapter = {
    legacy: { url: legacy.url, ...options.target },
    candidate: { url: candidate.url, sources: ["rewrite/**"], ...options.target },
    units: { items: options.unit ?? {} },
    ...options.adapter,
  }
  project.configure({ adapters: { shop: adapter }, ...options.config })
  await project.must("mask", "approve", "shop", "items", "--by", "test", "--reason", "made-up data")
  return {
    project,
    legacy,
    candidate,
    /** Records what `drive` sends through the proxy. */
    async record(drive: (send: (request?: Call) => ReturnType<typeof call>) => Promise<unknown> = (send) => send()) {
      const { child, done, says } = project.start(["record", "shop", "items", "--listen", "127.0.0.1:0", "--ci"])
      const [, proxy] = await says(/Recording at (http:\S+)/)
      await drive((request) => call(proxy!, request))
      child.kill("SIGINT")
      const { code, stdout, stderr } = await done
      expect(code, stderr).toBe(0)
      return JSON.parse(stdout)
    },
    rule: (field: string, kind: string, ...flags: string[]) =>
      project.must("normalize", "add", field, "--adapter", "shop", "--kind", kind, ...flags, "--reason", "noise"),
    verify: (...flags: string[]) => project.ci("verify", "shop", "items", ...flags),
  }
}
