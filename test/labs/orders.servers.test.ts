import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { gunzipSync } from "node:zlib"
import { globSync } from "tinyglobby"
import { expect, it, onTestFinished } from "vitest"
import adapter from "../../labs/orders/adapter.ts"
import { connectStomp } from "../../src/adapters/effects/taps/stomp-connection.ts"
import { cloneOf } from "../support/labs.ts"
import { descendantsOf } from "../support/processes.ts"

const FAULTS = {
  "drop-event": "events['order.created'][0]",
  "duplicate-event": "events['order.created'][1]",
  "wrong-signal": "events['txn.signals.high'][0].body.level",
  "skip-outbox": "outbox['order.created'][0]",
  "wrong-row": "rows.billing_events[0].after.fee",
  "wrong-charge": "calls.payments[0].body.amountCents",
}

/** What is expected may take its time. */
const PATIENT = { timeoutMs: 60_000 }

/** A fresh clone whose lab is up until the test ends. */
async function labUp() {
  const project = cloneOf("orders")
  project.write("package.json", fs.readFileSync("package.json"))
  const down = [process.env.HARNESS_BIN!, "lab", "down", "orders"]
  onTestFinished(() => void execFileSync(process.execPath, down, { cwd: project.root }))
  const { pid, addresses, ...status } = await project.ci("lab", "up", "orders")
  expect(status).toMatchObject({ code: 0, status: "READY" })
  /** The lab's own adapter, with other timings for each side and more settings for the candidate. */
  const configure = (timings: { legacy: object; candidate: object }, more: object = {}) => {
    const orders = structuredClone(adapter)
    for (const side of ["legacy", "candidate"] as const) Object.assign(orders[side].effects.bus, timings[side])
    Object.assign(orders.candidate, more)
    project.configure({ adapters: { orders } })
  }
  return { project, configure, pid: pid as number, addresses: addresses as Record<string, string> }
}
type Lab = Awaited<ReturnType<typeof labUp>>

const givesParity = (unit: string) => async (lab: Lab) => {
  lab.configure({ legacy: PATIENT, candidate: PATIENT })
  const { stdout, stderr } = await lab.project.run("verify", "orders", unit)
  expect.soft(stdout, stderr).toContain(`orders/${unit} — PARITY (100%, self-check passed)`)
  const clean = stdout.match(/Oracle [\w-]+: 100% clean \(MEASURED, [67] events/g) ?? []
  expect.soft(clean).toHaveLength(unit === "reconciliation" ? 3 : 0)
}

const divergesAt =
  ([fault, field]: [string, string]) =>
  async (lab: Lab) => {
    // Under these two faults the rewrite does all else before it answers, so only the lost effect is waited for.
    const losesOne = fault === "drop-event" || fault === "skip-outbox"
    const legacy = { ...PATIENT, drainMs: 100 }
    lab.configure(
      { legacy, candidate: losesOne ? { ...legacy, timeoutMs: 100 } : legacy },
      { env: { ORDERS_FAULT: fault } },
    )
    expect
      .soft(await lab.project.ci("verify", "orders", "checkout"), fault)
      .toMatchObject({ code: 1, counterexample: { field } })
  }

async function erasesAnAccount({ project, addresses }: Lab) {
  const recorded = () =>
    globSync("fixtures/**/*.gz", { cwd: project.root, absolute: true })
      .map((file) => gunzipSync(fs.readFileSync(file)))
      .join()
  expect(recorded()).toContain("acct-1002")
  const following = project.start(["fixtures", "erase", "--on-event", "orders"])
  await following.says(/Following/)
  const port = Number(addresses.stomp!.split(":")[1])
  const send = await connectStomp({ host: "127.0.0.1", port, path: "" }, { lost() {}, defer() {} }, () => {})
  await send("SEND", { destination: "/topic/gdpr.account.v1.erased" }, Buffer.from('{"accountId":"acct-1002"}'))
  await following.says(/Erased/)
  following.child.kill("SIGTERM")
  expect(await following.done).toMatchObject({ code: 0, stdout: expect.stringContaining("Erased 1 subject in full") })
  expect(recorded()).not.toContain("acct-1002")
}

async function noticesABrokerStop({ project, configure, pid }: Lab) {
  const brokers = descendantsOf(pid).filter(({ name }) => name === "java")
  expect(brokers).toHaveLength(2)
  // The reset hook runs in the middle of the run, once the candidate's taps are attached.
  const command = ["sh", "-c", `kill -KILL ${brokers.map(({ pid }) => pid).join(" ")}`]
  configure({ legacy: PATIENT, candidate: PATIENT }, { reset: { command } })
  const { code, stdout } = await project.run("verify", "orders", "checkout")
  expect([code, stdout]).toEqual([2, expect.stringMatching(/MBUS_TAP_UNAVAILABLE[^]*candidate tap bus dropped/)])
}

// A boot costs more than a verify, most of which is waiting for brokers. So three labs share all the checks.
it(
  "gives PARITY for each unit, DIVERGED for each fault, and no verdict without a broker",
  { timeout: 600_000 },
  async () => {
    const checks = [...Object.entries(FAULTS).map(divergesAt), ...Object.keys(adapter.units).map(givesParity)]
    const share = async (...last: Array<(lab: Lab) => Promise<void>>) => {
      const lab = await labUp()
      for (let check; (check = checks.shift());) await check(lab)
      for (const spoil of last) await spoil(lab)
    }
    await Promise.all([share(erasesAnAccount), share(noticesABrokerStop), share()])
  },
)
