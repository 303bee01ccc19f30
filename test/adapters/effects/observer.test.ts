import { Effect, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { memoryTap } from "../../../src/adapters/effects/memory.ts"
import type { TapSink } from "../../../src/kernel/model/tap.ts"
import { ShadowTap } from "../../../src/kernel/services/shadow-tap.ts"
import { freePort } from "../../support/servers.ts"
import { bodies, QUICK, unavailable, watching, watchOf } from "./watching.ts"

const custom = (tap: unknown = memoryTap()) => ({ kind: "custom", tap, ...QUICK })
const invalid = (message: RegExp) => ({ _tag: "InvalidInput", message: expect.stringMatching(message) })

describe("choosing taps", () => {
  it("gives no watch to a unit that watches nothing", async () => {
    expect((await watchOf(undefined)).watch).toBeUndefined()
    expect((await watchOf({ bus: custom() }, { unit: { effects: [] } })).watch).toBeUndefined()
  })

  it("attaches only those that the unit picks", async () => {
    const [picked, other] = [memoryTap(), memoryTap()]
    other.stop()
    const watch = await watching({ picked: custom(picked), other: custom(other) }, { unit: { effects: ["picked"] } })
    expect(bodies(await watch.step(() => picked.send({ destination: "a", body: "one" })))).toEqual(["one"])
  })

  it("refuses a tap that either side lacks", async () => {
    const candidate = { url: "http://127.0.0.1:2", sources: ["*"] }
    await expect(watching({ bus: custom() }, { adapter: { candidate } })).rejects.toMatchObject(
      invalid(/candidate.effects lacks/),
    )
    await expect(watching({ bus: custom() }, { unit: { effects: ["buss"] } })).rejects.toMatchObject(
      invalid(/Did you mean bus/),
    )
    const outbox = { table: "o", destination: "d", payload: "p", publishedOn: ["mq"] }
    await expect(watching({ db: { ...custom(), outbox } })).rejects.toMatchObject(invalid(/"mq", which is no tap/))
  })
})

describe("addresses", () => {
  const stomp = (url: unknown, topic = "/topic/a") =>
    watching({ bus: { kind: "stomp", url, topics: [topic] } }, { addresses: { broker: "127.0.0.1:1" } })

  it.each(["/queue/work", "work", "/topic/a,queue://work"])("refuses to subscribe to %s", async (topic) => {
    await expect(stomp("127.0.0.1:1", topic)).rejects.toMatchObject(invalid(/would take its messages[^]*mirror/))
  })

  it("refuses a host that the allowlist lacks, before any connection", async () => {
    const refused = { _tag: "TargetNotAllowed", detail: expect.stringMatching(/^[^@]* names elsewhere.invalid,/) }
    await expect(stomp("stomp://me:secret@elsewhere.invalid")).rejects.toMatchObject(refused)
    const pay = { kind: "http", listen: `127.0.0.1:${await freePort()}`, upstream: "https://elsewhere.invalid" }
    await expect(watching({ pay })).rejects.toMatchObject(refused)
  })

  it.each([
    ["amqp://me:secret@127.0.0.1", /starts with stomp:/],
    ["stomp://me:secret@127.0.0.1:port", /not an address/],
    ["stomp://me:secret@127.0.0.1?ssl=true", /without a query/],
    [{ address: "brokers" }, /Did you mean broker\?/],
    [{ env: "UNSET_BROKER" }, /UNSET_BROKER, which is not set/],
  ])("says what is wrong with %j, and prints no password", async (url, message) => {
    const error = await stomp(url).catch((error) => error)
    expect(error).toMatchObject(invalid(message))
    expect(error.message).not.toContain("secret")
  })
})

describe("a tap of one's own", () => {
  it("may be a layer, which is released with the watch", async () => {
    const tap = memoryTap()
    let released = false
    const layer = Layer.scoped(
      ShadowTap,
      Effect.acquireRelease(Effect.succeed(tap), () => Effect.sync(() => (released = true))),
    )
    const watch = await watching({ bus: custom(layer) })
    expect(bodies(await watch.step(() => tap.send({ destination: "a", body: "one" })))).toEqual(["one"])
    expect(released).toBe(false)
    await watch.close()
    expect(released).toBe(true)
  })

  it("is unavailable when its layer fails", async () => {
    await expect(watching({ bus: custom(Layer.fail(new Error("no licence"))) })).rejects.toMatchObject(
      unavailable(/no licence/),
    )
  })

  it("is cleaned up after a failed attach", async ({ onTestFinished }) => {
    const closed: number[] = []
    onTestFinished(() => expect(closed).toEqual([2, 1]))
    const attach = async (sink: TapSink) => {
      for (const n of [1, 2]) sink.defer(() => closed.push(n))
      throw new Error("half way")
    }
    await expect(watching({ bus: custom({ attach }) })).rejects.toMatchObject(unavailable(/could not attach: half way/))
  })
})
