import assert from "node:assert/strict"
import fs from "node:fs"
import path from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { gunzipSync } from "node:zlib"
import { type Ended, type Started, startHarness } from "../../test/support/executable.ts"
import { type Process, processes } from "../../test/support/processes.ts"

/** A command that takes longer than this has hung. */
const PATIENCE_MS = 120_000

export interface Entry {
  /** Absent from a tombstone. */
  readonly request?: { readonly path: string }
}

/** One workspace of the soak, and what can be seen in it from outside. */
export class Site {
  constructor(readonly root: string) {}

  path(name: string): string {
    return path.resolve(this.root, name)
  }

  start(args: ReadonlyArray<string>, env?: NodeJS.ProcessEnv): Started {
    const started = startHarness(this.root, [...args, "--ci"], env)
    const deadline = setTimeout(() => started.child.kill("SIGABRT"), PATIENCE_MS)
    void started.done.then(() => clearTimeout(deadline))
    return started
  }

  /** Runs a command that has to exit with `code`. */
  async must(args: ReadonlyArray<string>, code = 0): Promise<Ended> {
    const ended = await this.start(args).done
    assert.equal(ended.code, code, `harness ${args.join(" ")} gave ${ended.code}:\n${ended.stderr}${ended.stdout}`)
    return ended
  }

  /** The paths of what a folder holds, sorted. */
  list(folder: string, recursive = false): Array<string> {
    const at = this.path(folder)
    const names = fs.existsSync(at) ? fs.readdirSync(at, { recursive, encoding: "utf8" }) : []
    return names.sort().map((name) => path.join(at, name))
  }

  /** The entries of each set that has a manifest, oldest set first. It throws on a segment that is not whole. */
  sets(): Array<Array<Entry>> {
    const manifests = this.list("fixtures", true).filter((file) => path.basename(file) === "manifest.json")
    return manifests
      .sort((a, b) => fs.statSync(a).mtimeMs - fs.statSync(b).mtimeMs)
      .map((manifest) =>
        this.list(path.dirname(manifest))
          .filter((file) => file.endsWith(".gz"))
          .flatMap((file) => gunzipSync(fs.readFileSync(file)).toString().trimEnd().split("\n"))
          .map((line) => JSON.parse(line) as Entry),
      )
  }

  filesHolding(text: string): Array<string> {
    return this.list(".", true).filter((file) => {
      if (!fs.statSync(file).isFile()) return false
      const bytes = fs.readFileSync(file)
      return (file.endsWith(".gz") ? gunzipSync(bytes) : bytes).includes(text)
    })
  }

  /** What only an unfinished command has reason to keep. */
  leftovers(): Array<string> {
    return [
      // Any number of runs may be signing a self-check, so none can clear away another's draft of one.
      ...this.list(".", true).filter((file) => file.endsWith(".partial") && !file.includes("/self-checks/")),
      ...this.list(".harness/staging"),
      ...this.list(".harness/recordings/shop/items").filter((file) => path.basename(file).startsWith("rec-")),
    ]
  }

  /** The processes that work in this folder and do not end within a few seconds. */
  async survivors(): Promise<Array<Process>> {
    const running = (): Array<Process> => processes().filter(({ folder }) => folder === this.root)
    for (let tries = 0; tries < 100 && running().length > 0; tries++) await sleep(50)
    return running()
  }
}
