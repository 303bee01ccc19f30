import { Effect } from "effect"
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import type { Target } from "../../../src/kernel/services/lab.ts"
import { labMemory, type LabScript } from "../../../src/lab/runtime/memory.ts"
import { Project } from "../../support/project.ts"
import { freePort, serve } from "../../support/servers.ts"
import { answers, JOBS, labContract } from "./contract.ts"
import { processesWith } from "../../support/processes.ts"
import { sh, textAt, Workbench } from "./workbench.ts"

const node = (script: string) => [process.execPath, "-e", script]
const server = (answer: string, before = "") =>
  node(`${before}; http.createServer((_, out) => out.end(String(${answer}))).listen(process.env.PORT, "127.0.0.1")`)

describe("the in-memory lab", () => {
  let resets = 0
  const script: LabScript = { acquired: [], onReset: () => resets++, onJob: (_, name) => (name === "fail" ? 7 : 0) }
  const bench = (more: LabScript) =>
    new Workbench({ legacy: { url: "http://127.0.0.1:1", jobs: JOBS } }, undefined, labMemory({ ...script, ...more }))
  labContract({
    working: () => ((resets = 0), bench({})),
    broken: () => bench({ down: "legacy" }),
    wasReset: () => resets > 0,
    isUp: () => script.acquired!.length > 0,
  })
})

describe("a command target", () => {
  labContract({
    working: () =>
      new Workbench({
        legacy: { command: server('fs.existsSync("reset")'), reset: { command: ["touch", "reset"] }, jobs: JOBS },
      }),
    broken: () => new Workbench({ legacy: { command: ["false"] } }),
    wasReset: async (url) => (await textAt(url)) === "true",
    isUp: answers,
  })

  it("gets its folder and environment, but none of the harness's keys", async () => {
    for (const name of ["HARNESS_MASK_KEY", "HARNESS_SIGNING_KEY", "INHERITED", "SOURCE"]) vi.stubEnv(name, name)
    onTestFinished(() => void vi.unstubAllEnvs())
    const command = server("JSON.stringify({ ...process.env, cwd: process.cwd() })")
    const bench = new Workbench({ legacy: { command, cwd: "app", env: { "a.b": "1", TOKEN: { env: "SOURCE" } } } })
    bench.project.write("app/main.js", "")
    const seen = JSON.parse(await bench.use(({ url }) => textAt(url)))
    expect(seen).toMatchObject({ "a.b": "1", TOKEN: "SOURCE", INHERITED: "INHERITED", cwd: bench.project.path("app") })
    expect(Object.keys(seen).filter((name) => /^HARNESS_.*KEY/.test(name))).toEqual([])
  })

  it("is not handed over until its health path answers below 500", async () => {
    const command = node(
      `let n = 0; http.createServer((_, out) => out.writeHead(++n < 3 ? 503 : 404).end(String(n))).listen(process.env.PORT, "127.0.0.1")`,
    )
    expect(await new Workbench({ legacy: { command, health: "/up" } }).use(({ url }) => textAt(url))).toBe("4")
  })

  it.each([
    ["crashes", node('throw new Error("no database")'), /exited with code 1 before it was ready.*Error: no database/],
    ["is not installed", ["no-such-program"], /\(no-such-program\) was not found/],
    ["never listens", ["sleep", "600"], /was not ready in 100 ms/, 100],
  ])("names the cause when it %s", async (_, command, detail, bootTimeoutMs = undefined) => {
    const bench = new Workbench({ candidate: { command, bootTimeoutMs, sources: ["x"] } })
    expect(await bench.refusal("candidate")).toMatchObject({
      _tag: "CandidateUnreachable",
      detail: expect.stringMatching(detail),
    })
  })

  it("shows neither its credentials nor personal data when it crashes", async () => {
    vi.stubEnv("SOURCE", "plain-words")
    onTestFinished(() => void vi.unstubAllEnvs())
    const command = sh('echo "fatal: $TOKEN refused for ada@example.com, card 4111111111111111"; exit 1')
    const { detail } = await new Workbench({ legacy: { command, env: { TOKEN: { env: "SOURCE" } } } }).refusal()
    expect(detail).toContain("fatal: [credential] refused")
    expect(detail).not.toMatch(/ada@|4111111111111111/)
  })

  it("does not take another server on its port for itself", async () => {
    const other = await serve({})
    const refusal = await new Workbench({ legacy: { url: other.url, command: ["sleep", "30"] } }).refusal()
    expect(refusal.detail).toContain("Something else already has")
  })

  it("does not take the other side for itself when both are given one port", async () => {
    const side = { url: `http://127.0.0.1:${await freePort()}`, command: server("1") }
    const bench = new Workbench({ legacy: side, candidate: { ...side, sources: ["x"] } })
    const both = (lab) =>
      Effect.all([lab.acquire(bench.unit, "legacy"), lab.acquire(bench.unit, "candidate")], { concurrency: 2 })
    expect((await bench.run((lab) => Effect.flip(both(lab)))).detail).toContain("Something else already has")
  })

  it("gives a reset that fails, and a job that hangs, as the side's failure", async () => {
    const failure = (hooks: object, hook: (target: Target) => Effect.Effect<unknown, { detail: string }>) =>
      new Workbench({ legacy: { url: "http://127.0.0.1:1", ...hooks } }).use(
        async (target) => (await Effect.runPromise(Effect.flip(hook(target)))).detail,
      )
    expect(await failure({ reset: { command: sh("echo no table; exit 2") } }, ({ reset }) => reset!)).toBe(
      "The legacy's reset command exited with code 2. It said: no table",
    )
    expect(await failure({ jobs: { slow: ["sleep", "600"] }, timeoutMs: 50 }, ({ runJob }) => runJob("slow"))).toBe(
      "The legacy's job slow did not finish in 50 ms.",
    )
  })

  describe.runIf(process.platform === "linux")("leaves nothing running", () => {
    const stubborn = (mark: string) => `(trap "" TERM; sleep 600; : ${mark}) &`

    it("when its scope closes, even a grandchild that ignores SIGTERM", async () => {
      const mark = randomUUID()
      const command = [...sh(`${stubborn(mark)} exec "$@"`), "sh", ...server("1")]
      await new Workbench({ legacy: { command } }).use(() => expect(processesWith(mark)).not.toEqual([]))
      await expect.poll(() => processesWith(mark)).toEqual([])
    })

    it("when the harness is killed", async () => {
      const mark = randomUUID()
      const project = new Project()
      const module = (name: string) => JSON.stringify(new URL(`../../../${name}`, import.meta.url).href)
      project.write(
        "harness.mjs",
        `import * as Effect from ${module("node_modules/effect/dist/esm/Effect.js")}
         import { startQuiet } from ${module("src/lab/runtime/child.ts")}
         Effect.runFork(Effect.scoped(Effect.andThen(startQuiet(${JSON.stringify(sh(`${stubborn(mark)} wait`))}), Effect.never)))`,
      )
      const harness = spawn(process.execPath, ["--import", "tsx", project.path("harness.mjs")], { stdio: "inherit" })
      onTestFinished(() => void harness.kill("SIGKILL"))
      await expect.poll(() => processesWith(mark).length).toBe(2)
      harness.kill("SIGKILL")
      await expect.poll(() => processesWith(mark)).toEqual([])
    })
  })
})
