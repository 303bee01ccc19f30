import { writeFileSync } from "node:fs"
import path from "node:path"
import { tool } from "../../test/support/tools.ts"
import { type Bench, CONNECTIONS, type Job, seconds, Shop, times, whole } from "../support/bench.ts"
import { order } from "../support/orders.ts"
import { median, type Ran, run } from "../support/process.ts"

const K6_SCRIPT = `
import { check } from "k6"
import { SharedArray } from "k6/data"
import exec from "k6/execution"
import http from "k6/http"

const expected = new SharedArray("expected", () => open("expected.ndjson").split("\\n"))
export const options = { vus: ${CONNECTIONS}, iterations: Number(__ENV.COUNT), thresholds: { checks: ["rate==1"] } }

const equal = (a, b) => {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b
  const keys = Object.keys(a)
  return keys.length === Object.keys(b).length && keys.every((key) => equal(a[key], b[key]))
}

export default function () {
  const number = exec.scenario.iterationInTest
  const response = http.get(__ENV.TARGET + "/orders/" + number, { tags: { name: "order" } })
  const body = JSON.parse(response.body)
  delete body.requestId
  delete body.servedAt
  check(body, { same: () => response.status === 200 && equal(body, JSON.parse(expected[number % expected.length])) })
}
`

/** One pass against one side, with a deep compare that leaves out the two noisy members. */
const k6 = async (bench: Bench, count: number): Promise<Ran> => {
  const folder = bench.folder()
  writeFileSync(path.join(folder, "script.js"), K6_SCRIPT)
  writeFileSync(
    path.join(folder, "expected.ndjson"),
    Array.from({ length: 20_000 }, (_, number) => JSON.stringify(order(number))).join("\n"),
  )
  const command = [
    tool("k6"),
    "run",
    "--quiet",
    "--no-usage-report",
    "--address",
    "127.0.0.1:0",
    "-e",
    `COUNT=${count}`,
    "-e",
    `TARGET=${bench.candidate}`,
    "script.js",
  ]
  const ran = await run(command, folder)
  if (ran.code !== 0) throw new Error(`k6 failed:\n${ran.stdout}`)
  return ran
}

export const verifyJob: Job = async function* (bench) {
  for (const count of [30_000, 100_000]) {
    const shop = await Shop.open(bench)
    await shop.prepare(count, (number) => `GET /orders/${number}`)
    const ours = await median(3, () => shop.verify())
    const theirs = await median(3, () => k6(bench, count))
    const ratio = theirs.seconds / ours.seconds
    yield {
      job: `verify, ${whole(count)} fixtures`,
      measured: `${times(ratio)} k6 (${seconds(ours)} against ${seconds(theirs)})`,
      target: "3x",
      met: ratio >= 3,
    }
    if (count < 100_000) continue
    const audit = await median(3, () => shop.must("audit", JSON.parse(ours.stdout).evidenceBundle))
    yield {
      job: `audit, ${whole(count)} fixtures`,
      measured: seconds(audit),
      target: "faster than its verify",
      met: audit.seconds < ours.seconds,
    }
  }
}
