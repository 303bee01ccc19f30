// Times one verify on one worker and on four, through a real Temporal and MinIO, against targets that answer slowly.
// Usage: tsx bench/fleet.ts [thousands of fixtures] [latency in ms]
import assert from "node:assert/strict"
import { once } from "node:events"
import fs from "node:fs"
import http from "node:http"
import type { AddressInfo } from "node:net"
import os from "node:os"
import path from "node:path"
import { lasting, type Started, startHarness } from "../test/support/executable.ts"
import { startMinio } from "../test/support/minio-server.ts"
import { startTemporal } from "../test/support/temporal.ts"

const [thousands = 16, latencyMs = 80] = process.argv.slice(2).map(Number)
if (!(thousands >= 1 && latencyMs >= 0)) throw new Error("Usage: tsx bench/fleet.ts [thousands] [latency in ms]")
const fixtures = thousands * 1000
const CONCURRENCY = 8
const WORKERS = 4
const TARGET_SPEED_UP = 3.2

let delayMs = 0
const services = ["legacy", "candidate"].map(() =>
  http.createServer((request, response) => {
    const answer = (): unknown =>
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ path: request.url }))
    if (delayMs === 0) answer()
    else setTimeout(answer, delayMs)
  }),
)
await Promise.all(services.map((service) => once(service.listen(0, "127.0.0.1"), "listening")))
const [legacy, candidate] = services.map((service) => ({
  url: `http://127.0.0.1:${(service.address() as AddressInfo).port}`,
  concurrency: CONCURRENCY,
}))

const root = fs.mkdtempSync(path.join(os.tmpdir(), "harness-bench-"))
const [minio, temporal] = await Promise.all([startMinio(), startTemporal()])
const workers: Array<Started> = []

async function harness(...args: Array<string>): Promise<string> {
  const { code, stdout, stderr } = await startHarness(root, [...args, "--ci"], minio.env).done
  assert.equal(code, 0, stderr + stdout)
  return stdout
}

/** The whole command, with its start-up and its bundle. Workers are running already, as they are in a fleet. */
async function verifyOn(count: number): Promise<{ seconds: number; verdict: string }> {
  while (workers.length < count) workers.push(startHarness(root, ["worker"], minio.env))
  await Promise.all(workers.map(({ says }) => says(/Taking shards/)))
  const start = performance.now()
  const verdict = lasting(await harness("verify", "shop", "items"))
  return { seconds: Math.round((performance.now() - start) / 100) / 10, verdict }
}

try {
  const shop = { legacy, candidate: { ...candidate, sources: ["traffic.sh"] }, units: { items: {} } }
  const config = { adapters: { shop }, store: { s3: minio.s3 }, runner: { temporal: { address: temporal.address } } }
  fs.writeFileSync(path.join(root, "harness.config.ts"), `export default ${JSON.stringify(config)}\n`)
  const lines = Array.from({ length: fixtures }, (_, n) => `curl ${legacy!.url}/items/${n}\n`)
  fs.writeFileSync(path.join(root, "traffic.sh"), lines.join(""))
  await harness("mask", "approve", "shop", "items", "--by", "bench", "--reason", "made-up data")
  await harness("record", "shop", "items", "--from", "traffic.sh")

  delayMs = latencyMs
  const one = await verifyOn(1)
  const four = await verifyOn(WORKERS)
  assert.equal(four.verdict, one.verdict)
  const speedUp = Math.floor((one.seconds / four.seconds) * 100) / 100
  const times = { oneWorkerSeconds: one.seconds, fourWorkersSeconds: four.seconds }
  console.log(JSON.stringify({ fixtures, latencyMs, concurrency: CONCURRENCY, ...times, speedUp }, null, 2))
  process.exitCode = speedUp >= TARGET_SPEED_UP ? 0 : 1
} finally {
  for (const { child } of workers) child.kill("SIGKILL")
  for (const service of services) service.close().closeAllConnections()
  await Promise.all([minio.stop(), temporal.stop()])
  fs.rmSync(root, { recursive: true, force: true })
}
