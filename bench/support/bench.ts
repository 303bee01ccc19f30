import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { type Ran, run, start, type Started } from "./process.ts"

export const HARNESS = [process.execPath, path.resolve(process.env["HARNESS_BIN"] ?? "dist/bin/harness.js")]

/** One line of the results. */
export interface Result {
  readonly job: string
  readonly measured: string
  readonly target?: string
  readonly met?: boolean
}

/** The service and a scratch folder, for the length of a run. */
export interface Bench {
  readonly legacy: string
  readonly candidate: string
  readonly folder: () => string
  readonly close: () => void
}

export const openBench = async (): Promise<Bench> => {
  const service = start([process.execPath, fileURLToPath(new URL("support/service.js", import.meta.url))])
  const [, legacy, candidate] = await service.says(/(\d+) (\d+)\n/)
  const root = mkdtempSync(path.join(tmpdir(), "harness-bench-"))
  return {
    legacy: `http://127.0.0.1:${legacy}`,
    candidate: `http://127.0.0.1:${candidate}`,
    folder: () => mkdtempSync(path.join(root, "job-")),
    close: () => (service.child.kill(), rmSync(root, { recursive: true, force: true })),
  }
}

export const CONNECTIONS = 16

/** A signed-off workspace with the adapter `shop` and its unit `api`, driven through the executable. */
export class Shop {
  readonly folder: string

  private constructor(private readonly bench: Bench) {
    this.folder = bench.folder()
  }

  static async open(bench: Bench, unit: object = {}, settings: object = {}): Promise<Shop> {
    const shop = new Shop(bench)
    shop.configure(unit, settings)
    await shop.must("mask", "approve", "shop", "api", "--by", "bench", "--reason", "made-up data")
    return shop
  }

  configure(unit: object, settings: object): void {
    const legacy = { url: this.bench.legacy, concurrency: CONNECTIONS }
    const candidate = { url: this.bench.candidate, concurrency: CONNECTIONS, sources: ["harness.config.ts"] }
    const config = { adapters: { shop: { legacy, candidate, units: { api: unit } } }, ...settings }
    writeFileSync(path.join(this.folder, "harness.config.ts"), `export default ${JSON.stringify(config)}`)
  }

  start(...args: Array<string>): Started {
    return start([...HARNESS, ...args, "--ci"], this.folder)
  }

  async expect(code: number, ...args: Array<string>): Promise<Ran> {
    const ran = await run([...HARNESS, ...args, "--ci"], this.folder)
    if (ran.code !== code)
      throw new Error(`harness ${args.join(" ")} exited ${ran.code}:\n${ran.stdout.slice(0, 3000)}`)
    return ran
  }

  must(...args: Array<string>): Promise<Ran> {
    return this.expect(0, ...args)
  }

  record(count: number, line: (number: number) => string): Promise<Ran> {
    writeFileSync(
      path.join(this.folder, "traffic.http"),
      Array.from({ length: count }, (_, number) => line(number)).join("\n###\n"),
    )
    return this.must("record", "shop", "api", "--from", "traffic.http")
  }

  /** Learns the rules on a few requests, and then records them all. */
  async prepare(count: number, line: (number: number) => string, sample = 20): Promise<Ran> {
    await this.record(Math.min(sample, count), line)
    await this.must("selfcheck", "shop", "--accept", "--reason", "noise")
    return this.record(count, line)
  }

  verify(code = 0): Promise<Ran> {
    return this.expect(code, "verify", "shop", "api")
  }
}

export const whole = (number: number): string => Math.round(number).toLocaleString("en-US")
export const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`
export const seconds = (ran: { readonly seconds: number }): string => `${ran.seconds.toFixed(2)} s`

export type Job = (bench: Bench) => AsyncGenerator<Result>
