import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { startActiveMq } from "../../support/activemq.ts"
import { busContract } from "./bus-contract.ts"
import { bodies, QUICK, request, shown, unavailable, watching } from "./watching.ts"

let broker: Awaited<ReturnType<typeof startActiveMq>>
beforeAll(async () => void (broker = await startActiveMq()))
afterAll(() => broker.stop())

const tapOn = (...topics: string[]) => ({ kind: "stomp", url: broker.url, topics, ...QUICK })

describe("the STOMP tap on ActiveMQ", () => {
  it("reports a message once however many patterns match, and no advisories", async () => {
    const watch = await watching({ bus: tapOn("/topic/>", "/topic/order.*") })
    const seen = await watch.step(async () => {
      const send = await broker.client()
      await send("SEND", { destination: "/topic/order.new", priority: "9" }, Buffer.from("one"))
    })
    expect(shown(seen)).toEqual([{ at: "events order.new", tap: "bus", headers: { priority: "9" }, body: "one" }])
  })

  it("sees a queue through its mirror, and leaves the message for the application", async () => {
    const watch = await watching({ bus: { ...tapOn("/topic/mirror.>"), rename: { "mirror.work": "work" } } })
    const taken: string[] = []
    const client = await broker.client((frame) => taken.push(frame.body))
    const seen = await watch.step(() => client("SEND", { destination: "/queue/work" }, Buffer.from("job")))
    expect(bodies(seen)).toEqual(["job"])
    expect(seen[0]!.name).toBe("work")
    await client("SUBSCRIBE", { id: "0", destination: "/queue/work" })
    await expect.poll(() => taken).toEqual(["job"])
  })

  it("publishes to a queue, but not to one that both services consume", async () => {
    const candidate = { url: "http://127.0.0.1:2", sources: ["*"] }
    const effects = { bus: { ...tapOn("/topic/a"), rename: { "queue/commands.v2": "queue/commands" } } }
    const watch = await watching(
      { bus: tapOn("/topic/order.>") },
      { adapter: { candidate: { ...candidate, effects } } },
    )
    const taken: unknown[] = []
    const client = await broker.client(({ body, headers }) => taken.push([body, headers["x-kind"]]))
    await client("SUBSCRIBE", { id: "0", destination: "/queue/commands" })
    await watch.step(() => watch.publish(request("PUBLISH", "/bus/queue/commands", "é", [["x-kind", "cancel"]])))
    await expect.poll(() => taken).toEqual([["é", "cancel"]])
    await expect(watch.publish(request("PUBLISH", "/bus/queue/others", "é"))).rejects.toMatchObject(
      unavailable(/would reach both services/),
    )
  })

  it("does not pass a message whose payload the broker may have left out, unless told that it has none", async () => {
    const client = await broker.client()
    const [wary, told] = [{}, { emptyMessages: true }].map((more) =>
      watching({ bus: { ...tapOn("/topic/a"), ...more } }),
    )
    const send = () => client("SEND", { destination: "/topic/a" })
    await Promise.all([wary, told])
    await expect((await wary!).step(send)).rejects.toMatchObject(unavailable(/MapMessage.*`emptyMessages`/))
    expect(bodies(await (await told!).drain())).toEqual([""])
  })

  it("says that a password is wrong without printing it", async () => {
    const error = await watching({ bus: { ...tapOn("/topic/a"), password: "not-the-one" } }).catch((error) => error)
    expect(error).toMatchObject(unavailable(/could not attach: the broker said/))
    expect(error.detail).not.toContain("not-the-one")
  })

  busContract(async () => {
    const client = await broker.client()
    return {
      tap: { ...tapOn("/topic/order.>"), keyHeader: "x-key" },
      send: (topic, body, { key, headers } = {}) =>
        client("SEND", { destination: `/topic/${topic}`, ...headers, ...(key && { "x-key": key }) }, Buffer.from(body)),
      stop: broker.stop,
    }
  })
})
