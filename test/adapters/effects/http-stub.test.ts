import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import type { Side } from "../../../src/kernel/model/exchange.ts"
import { call, type Call, freePort, serve } from "../../support/servers.ts"
import { QUICK, shown, unavailable, watching } from "./watching.ts"

async function stubbed({ side = "legacy" as Side, settings = {} } = {}) {
  const upstream = await serve(() => ({ status: 201, body: `answer ${upstream.seen.length}` }))
  const listen = `127.0.0.1:${await freePort()}`
  const pay = { kind: "http", listen, upstream: `${upstream.url}/api`, ...QUICK, timeoutMs: 30, ...settings }
  const watch = await watching({ pay }, { side })
  /** One step that makes `calls` in turn. */
  const step = async (calls: Call[], recorded?: Parameters<typeof watch.step>[1]) => {
    const answers: string[] = []
    const effects = await watch.step(async () => {
      for (const each of calls) {
        const { status, body } = await call(`http://${listen}`, each)
        answers.push(status === 502 ? "refused" : `${body}`)
      }
    }, recorded)
    return { effects, answers }
  }
  return { upstream, listen, watch, step }
}

const post = (path: string, body = ""): Call => ({ method: "POST", path, body })

describe("the outbound stub", () => {
  it("forwards while recording, and never again", async () => {
    const { upstream, step } = await stubbed()
    const charge = { ...post("/charges?b=2&a=1&b=3", "10"), headers: { "idempotency-key": "k" } }
    const recorded = await step([charge])
    expect(shown(recorded.effects)).toEqual([
      {
        at: "calls pay",
        method: "POST",
        path: "/charges",
        query: { a: "1", b: ["2", "3"] },
        headers: charge.headers,
        body: "10",
      },
    ])
    expect(await step([charge], recorded.effects)).toEqual(recorded)

    const again = await step([charge, charge, post("/refunds")], recorded.effects)
    expect(again.answers).toEqual(["answer 1", "refused", "refused"])
    expect(again.effects).toHaveLength(3)
    expect(upstream.seen).toMatchObject([
      { path: "/api/charges?b=2&a=1&b=3", headers: { host: upstream.url.slice(7) } },
    ])
  })

  it.each([
    ["by path before order", [post("/a"), post("/b")], [post("/b"), post("/a")], [2, 1]],
    ["by order among equals", [post("/a"), post("/a")], [post("/a"), post("/a")], [1, 2]],
    ["by query", [post("/a?n=1"), post("/a?n=2")], [post("/a?n=2")], [2]],
    ["by body", [post("/a", "x"), post("/a", "y")], [post("/a", "y"), post("/a", "z")], [2, 1]],
    [
      "across a renamed id",
      [post("/charges/ch_1/void"), post("/charges/ch_1/capture")],
      [post("/charges/ch_9/capture")],
      [2],
    ],
    [
      "across a masked value",
      [post("/people/masked_email_abcdefghijklmnopqrst")],
      [post("/people/a@example.com")],
      [1],
    ],
    ["not across methods or versions", [post("/v1/a")], [{ path: "/v1/a" }, post("/v2/a")], [0, 0]],
  ])("matches answers %s", async (_, before, now, answers) => {
    const { step } = await stubbed()
    const replayed = await step(now, (await step(before)).effects)
    expect(replayed.answers).toEqual(answers.map((n) => (n === 0 ? "refused" : `answer ${n}`)))
  })

  it("forwards nothing before a step, for the candidate, or to a host that the call names", async () => {
    const { upstream, listen, step } = await stubbed()
    expect((await call(`http://${listen}`, post("/charges"))).status).toBe(502)
    const other = await serve({})
    expect((await step([post(`${other.url}/charges`)])).answers).toEqual(["refused"])
    const candidate = await stubbed({ side: "candidate" })
    await expect(candidate.step([post("/charges")])).rejects.toMatchObject(unavailable(/only legacy's/))
    expect([...upstream.seen, ...other.seen, ...candidate.upstream.seen]).toEqual([])
  })

  it("keeps a redirect to the upstream on the stub", async () => {
    const { upstream, step } = await stubbed()
    upstream.behaviour = { status: 303, headers: { location: `${upstream.url}/api/charges/1` } }
    expect((await step([post("/charges")])).effects[0]!.answer!.headers).toContainEqual(["location", "/charges/1"])
  })

  it("waits for a call that is still under way when the step ends", async () => {
    const { upstream, listen, watch } = await stubbed()
    upstream.behaviour = () => sleep(150, { body: "slow" })
    const effects = await watch.step(async () => {
      void call(`http://${listen}`, post("/charges"))
      await expect.poll(() => upstream.seen, { interval: 5 }).toHaveLength(1)
    })
    expect(`${effects[0]!.answer!.body}`).toBe("slow")
  })

  it("needs the upstream's variable only to record", async () => {
    const { step } = await stubbed({ settings: { upstream: { env: "UNSET_UPSTREAM" } } })
    expect((await step([post("/a")], [])).answers).toEqual(["refused"])
    await expect(step([])).rejects.toMatchObject(unavailable(/cannot record.*UNSET_UPSTREAM/))
  })

  it("is unavailable when the upstream is down while recording, or its port is taken", async () => {
    const { listen, watch } = await stubbed({ settings: { upstream: `127.0.0.1:${await freePort()}` } })
    const step = watch.step(() => call(`http://${listen}`, post("/a")).catch(() => {}))
    await expect(step).rejects.toMatchObject(unavailable(/a call could not be completed/))
    await expect(watching({ pay: { kind: "http", listen } })).rejects.toMatchObject(unavailable(/EADDRINUSE/))
  })
})
