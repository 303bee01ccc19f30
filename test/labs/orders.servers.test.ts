import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { gunzipSync } from "node:zlib"
import { globSync } from "tinyglobby"
import { expect, it, onTestFinished } from "vitest"
import { connectStomp } from "../../src/adapters/effects/taps/stomp-connection.ts"
import { cloneOf } from "../support/labs.ts"
import { descendantsOf } from "../support/processes.ts"
import { call } from "../support/servers.ts"

const SLOW = 600_000

const FAULTS = {
  "drop-event": "events['order.created'][0]",
  "duplicate-event": "events['order.created'][1]",
  "wrong-signal": "events['txn.signals.high'][0].body.level",
  "skip-outbox": "outbox['order.created'][0]",
  "wrong-row": "rows.billing_events[0].after.fee",
  "wrong-charge": "calls.payments[0].body.amountCents",
}

/** A fresh clone whose lab is up until the test ends. */
async function labUp() {
  const project = cloneOf("orders")
  project.write("package.json", fs.readFileSync("package.json"))
  const down = [process.env.HARNESS_BIN!, "lab", "down", "orders"]
  onTestFinished(() => void execFileSync(process.execPath, down, { cwd: project.root }))
  const { pid, addresses, ...status } = await project.ci("lab", "up", "orders")
  expect(status).toMatchObject({ code: 0, status: "READY" })
  return { project, pid: pid as number, addresses: addresses as Record<string, string> }
}

const recordedText = (root: string) =>
  globSync("fixtures/**/*.gz", { cwd: root, absolute: true })
    .map((file) => gunzipSync(fs.readFileSync(file)))
    .join()

it("every unit gives PARITY in a fresh clone, and the oracles post every charge", { timeout: SLOW }, async () => {
  const lanes = [
    ["checkout", "refunds", "reads"],
    ["reconciliation", "expiry"],
  ]
  const verdicts = await Promise.all(
    lanes.map(async (units) => {
      const { project } = await labUp()
      const said: string[] = []
      for (const unit of units) said.push((await project.must("verify", "orders", unit)).stdout)
      return said
    }),
  )
  const said = verdicts.flat().join("")
  for (const unit of lanes.flat()) expect(said).toContain(`orders/${unit} — PARITY (100%, self-check passed)`)
  expect(said.match(/Oracle [\w-]+: 100% clean \(MEASURED, [67] events/g)).toHaveLength(3)
})

it("each fault diverges at the field that names it", { timeout: SLOW }, async () => {
  const waiting = Object.keys(FAULTS)
  const found: Record<string, string> = {}
  // Most of a verify is waiting for brokers, so three labs share the faults.
  const lane = async () => {
    const { project } = await labUp()
    for (let fault; (fault = waiting.shift());) {
      project.env.ORDERS_FAULT = fault
      const { code, counterexample, unverifiableReason } = await project.ci("verify", "orders", "checkout")
      found[fault] = code === 1 ? counterexample.field : `exit ${code} ${unverifiableReason}`
    }
  }
  await Promise.all([lane(), lane(), lane()])
  expect(found).toEqual(FAULTS)
})

it("an erased account leaves the fixtures, and a broker that stops is never silence", { timeout: SLOW }, async () => {
  const { project, pid, addresses } = await labUp()
  const brokers = descendantsOf(pid).filter(({ name }) => name === "java")
  expect(brokers).toHaveLength(2)

  expect(recordedText(project.root)).toContain("acct-1002")
  const following = project.start(["fixtures", "erase", "--on-event", "orders"])
  await following.says(/Following/)
  const port = Number(addresses.stomp!.split(":")[1])
  const send = await connectStomp({ host: "127.0.0.1", port, path: "" }, { lost() {}, defer() {} }, () => {})
  await send("SEND", { destination: "/topic/gdpr.account.v1.erased" }, Buffer.from('{"accountId":"acct-1002"}'))
  await following.says(/Erased/)
  following.child.kill("SIGTERM")
  expect(await following.done).toMatchObject({ code: 0, stdout: expect.stringContaining("Erased 1 subject in full") })
  expect(recordedText(project.root)).not.toContain("acct-1002")

  const verifying = project.ci("verify", "orders", "checkout")
  const firstOrder = async () => (await call(`http://${addresses.app}`, { path: "/orders/6" })).status
  await expect.poll(firstOrder, { timeout: 60_000, interval: 25 }).toBe(200)
  for (const broker of brokers) process.kill(broker.pid, "SIGKILL")
  expect(await verifying).toMatchObject({
    code: 2,
    verdict: "UNVERIFIABLE",
    unverifiableReason: "MBUS_TAP_UNAVAILABLE",
  })
})
