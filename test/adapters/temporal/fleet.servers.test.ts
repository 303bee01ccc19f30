import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { afterAll, beforeAll, expect, it, vi } from "vitest"
import { lasting, startHarness } from "../../support/executable.ts"
import { useMinio } from "../../support/minio.ts"
import { startPostgres } from "../../support/postgres.ts"
import { startTemporal } from "../../support/temporal.ts"
import { startTargets } from "./targets.ts"
import { startTlsFront } from "./tls-front.ts"

vi.setConfig({ testTimeout: 180_000 })

const LONG = { timeout: 120_000 }
const FIXTURES = 3100
const root = fs.mkdtempSync(path.join(os.tmpdir(), "harness-fleet-"))
const minio = useMinio()
const workers = new Map()
let temporal, postgres, targets, front, plan

/** One machine's checkout. Only `desk` records, so no worker has a vault. */
function checkOut(name, { runner = true, threshold = 100 } = {}) {
  const side = (url) => ({
    url,
    timeoutMs: 600_000,
    reset: { request: "POST /reset" },
    headers: { "x-machine": { env: "MACHINE" } },
  })
  const shop = {
    legacy: side(targets.legacy),
    candidate: { ...side(targets.candidate), sources: ["rewrite.js"] },
    units: { items: {}, checkout: { mutations: true } },
    threshold,
  }
  const config = {
    adapters: { shop },
    store: { s3: minio.s3 },
    workLedger: { url: { env: "WORK_LEDGER_URL" } },
    runner: runner ? { temporal: { ...front.settings, apiKey: "a-made-up-key" } } : undefined,
  }
  fs.mkdirSync(path.join(root, name), { recursive: true })
  fs.writeFileSync(path.join(root, name, "rewrite.js"), "")
  fs.writeFileSync(path.join(root, name, "harness.config.ts"), `export default ${JSON.stringify(config)}`)
}

const start = (name, ...args) =>
  startHarness(path.join(root, name), [...args, "--ci"], {
    MACHINE: name,
    HARNESS_MASK_KEY: "a-made-up-masking-key",
    WORK_LEDGER_URL: postgres.url,
  })

async function desk(code, ...args) {
  const ended = await start("desk", ...args).done
  expect(ended.code, ended.stderr + ended.stdout).toBe(code)
  return ended
}

async function record(unit, lines) {
  fs.writeFileSync(path.join(root, `${unit}.sh`), lines.join("\n"))
  await desk(0, "mask", "approve", "shop", unit, "--by", "test", "--reason", "made-up data")
  await desk(0, "record", "shop", unit, "--from", path.join(root, `${unit}.sh`))
}

/** What a verify prints without the workers, and then with them. */
async function bothWays(code, between = () => {}) {
  checkOut("desk", { runner: false })
  const local = await desk(code, "verify", "shop", "items")
  checkOut("desk")
  between()
  return [local.stdout, (await desk(code, "verify", "shop", "items")).stdout]
}

/** Leaves the next request for `path` unanswered, and gives the name of the worker that sent it. */
const holdAt = (path) =>
  new Promise((resolve) => {
    targets.seen.length = 0
    targets.intercept = (request) => {
      if (request.path !== path) return false
      targets.intercept = undefined
      resolve(request.machine)
      return true
    }
  })

function kill(machine) {
  workers.get(machine).child.kill("SIGKILL")
  workers.delete(machine)
  return machine
}

/** The newest workflow's events, and every payload in them as text. */
async function history() {
  const listed = []
  for await (const workflow of temporal.client.workflow.list()) listed.push(workflow)
  const { workflowId, runId } = listed.sort((a, b) => a.startTime - b.startTime).at(-1)
  const { events } = await temporal.client.workflow.getHandle(workflowId, runId).fetchHistory()
  const textOf = (value) =>
    value instanceof Uint8Array
      ? Buffer.from(value).toString()
      : Object(value) === value
        ? Object.values(value).map(textOf).join("\n")
        : String(value)
  const plan = JSON.parse(textOf(events[0].workflowExecutionStartedEventAttributes.input.payloads[0].data))
  const attempts = events.flatMap((event) => event.activityTaskStartedEventAttributes?.attempt ?? [])
  return { text: textOf(events), plan, attempts }
}

async function runPlan(plan) {
  const options = { taskQueue: "parity-harness", workflowId: crypto.randomUUID(), args: [plan] }
  const error = await temporal.client.workflow.execute("replayShards", options).catch((failure) => failure)
  return (error.cause.cause ?? error.cause).message
}

beforeAll(async () => {
  await Promise.all([
    startTemporal().then((started) => (temporal = started)),
    startPostgres().then((started) => (postgres = started)),
    startTargets().then((started) => (targets = started)),
  ])
  front = await startTlsFront(temporal.address, root)
  checkOut("desk")
  await record(
    "items",
    Array.from({ length: FIXTURES }, (_, n) => `curl ${targets.legacy}/widgets/${n}`),
  )
  await record(
    "checkout",
    [1, 2, 3].map((n) => `curl -d widget=${n} ${targets.legacy}/orders/${n}`),
  )
  for (const name of ["one", "two", "three"]) {
    checkOut(name)
    fs.cpSync(path.join(root, "desk/fixtures"), path.join(root, name, "fixtures"), { recursive: true })
    workers.set(name, start(name, "worker"))
  }
  await Promise.all([...workers.values()].map(({ says }) => says(/Taking shards/)))
}, 300_000)

afterAll(async () => {
  for (const { child } of workers.values()) child.kill("SIGKILL")
  await Promise.all([temporal?.stop(), postgres?.stop(), targets?.stop(), front?.stop()])
  fs.rmSync(root, { recursive: true, force: true })
})

it("gives the local verdict and a bundle that audits, though one of three workers is killed in mid-shard", async () => {
  let killed
  const [local, shared] = await bothWays(1, () => (killed = holdAt("/widgets/1500").then(kill)))
  expect(lasting(shared)).toBe(lasting(local))
  const { sampleSize, verdictId, evidenceBundle } = JSON.parse(shared)
  expect(sampleSize).toBe(FIXTURES)
  const askers = (path) => new Set(targets.seen.filter((seen) => seen.path === path).map(({ machine }) => machine))
  expect(askers("/widgets/1500").size).toBe(2)
  expect(askers("/widgets/1999")).not.toContain(await killed)
  expect(askers("/widgets/1999")).not.toContain("desk")

  expect(evidenceBundle).toMatch(/^s3:.*\.tar\.zst$/)
  await desk(0, "audit", evidenceBundle)
  await desk(0, "work-ledger", "export", "--out", "events.ndjson")
  expect(fs.readFileSync(path.join(root, "desk/events.ndjson"), "utf8")).toContain(verdictId)
  const keys = (await minio.contents(minio.s3.bucket)).map(({ key }) => key)
  expect(keys.filter((key) => /runs\/|vault|\.page/.test(key))).toEqual([])
})

it("keeps names and hashes in the workflow's history, and no recorded data", async () => {
  const { text, attempts, ...started } = await history()
  plan = started.plan
  expect(plan.shards.length).toBeGreaterThanOrEqual(3)
  expect(attempts).toContain(2)
  expect(text).toContain('"hashes":["sha256:')
  expect(text).not.toMatch(/widget|masked_|example\.org|made-up/)
})

it("is refused by a worker of another version or configuration, which sends nothing", async () => {
  targets.seen.length = 0
  expect(await runPlan({ ...plan, job: { ...plan.job, harnessVersion: "0.0.1" } })).toMatch(/another harness version/)
  checkOut("desk", { threshold: 99 })
  const { stdout, stderr } = await desk(3, "verify", "shop", "items")
  checkOut("desk")
  expect([stdout, stderr]).toEqual(["", expect.stringMatching(/refused the shard: it has another configuration/)])
  expect(targets.seen).toEqual([])
})

it("judges a damaged set up to the damage, as a local verify does", async () => {
  const { key } = (await minio.contents(minio.s3.bucket)).find(({ key }) => /items.*000001\.ndjson/.test(key))
  await minio.client.putObject({ Bucket: minio.s3.bucket, Key: key, Body: "damaged" })
  const [local, shared] = await bothWays(2)
  expect(lasting(shared)).toBe(lasting(local))
  expect(JSON.parse(shared).unverifiableReason).toBe("FIXTURE_CORRUPT")
  expect(JSON.parse(shared).sampleSize).toBeGreaterThanOrEqual(1000)
})

it("runs a scenario that writes on one worker, for one verify at a time, and never retries it", async () => {
  const writes = () => targets.seen.filter(({ method }) => method === "POST")
  targets.seen.length = 0
  const { verdictId } = JSON.parse((await desk(0, "verify", "shop", "checkout")).stdout)
  // This verify started no target itself.
  const { bytes } = (await minio.contents(minio.s3.bucket)).find(({ key }) => key.endsWith(`${verdictId}.tar.zst`))
  const manifest = execFileSync("tar", ["--zstd", "-xO", "--wildcards", "*lab-manifest.json"], { input: bytes })
  expect(JSON.parse(manifest)).toMatchObject({
    legacy: { kind: "url", url: targets.legacy },
    candidate: { kind: "url", url: targets.candidate },
  })
  const scenario = ["/reset", "/orders/1", "/orders/2", "/orders/3"]
  expect(writes().map(({ path }) => path)).toEqual([...scenario, ...scenario])
  expect(new Set(writes().map(({ machine }) => machine)).size).toBe(1)

  const held = holdAt("/orders/2")
  const first = desk(3, "verify", "shop", "checkout")
  const machine = await held
  expect((await desk(3, "verify", "shop", "checkout")).stderr).toMatch(/running this scenario for another verify/)
  kill(machine)
  expect((await first).stderr).toMatch(/worker was lost/)
  expect(writes().map(({ path }) => path)).toEqual(scenario.slice(0, 3))
})

it("has a worker hang up when the verify is interrupted", async () => {
  targets.seen.length = 0
  targets.intercept = () => true
  const { child, done } = start("desk", "verify", "shop", "items")
  await expect.poll(() => targets.seen.length, LONG).toBeGreaterThan(0)
  child.kill("SIGINT")
  expect((await done).code).toBe(130)
  await expect.poll(() => targets.waiting, LONG).toBe(0)
})

it("ends a workflow whose verify has fallen silent", async () => {
  targets.intercept = () => true
  expect(await runPlan({ ...plan, shards: plan.shards.slice(0, 1), patienceMs: 1 })).toMatch(/heard nothing/)
})

it("stops a worker at SIGTERM with exit 0", async () => {
  const [{ child, done }] = workers.values()
  child.kill("SIGTERM")
  expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining('"shards"') })
})
