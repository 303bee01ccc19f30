import { setTimeout as sleep } from "node:timers/promises"
import { expect, it } from "vitest"
import { bodies, QUICK, request, shown, unavailable, watching } from "./watching.ts"

export interface Bus {
  /** The settings of a tap on the topics `order.created` and `order.paid`. */
  tap: object
  /** Resolves once the broker has the message. */
  send: (
    topic: string,
    body: string | Buffer,
    more?: { key?: string; headers?: Record<string, string> },
  ) => Promise<unknown>
  stop: () => unknown
}

/** What every tap on a message broker does. The last test stops the broker. */
export function busContract(open: () => Promise<Bus>) {
  it("reports each message once, with its key, headers and exact bytes, from the moment it is attached", async () => {
    const bus = await open()
    await bus.send("order.created", "before the watch")
    const watch = await watching({ bus: { ...bus.tap, ...QUICK } }, { adapter: { retired: true } })

    const bytes = Buffer.from([0, 255, 10, 0])
    const first = await watch.step(async () => {
      await bus.send("order.paid", bytes)
      await bus.send("order.created", '{"total":1.50,"é":"😀"}', { key: "k1", headers: { "x-kind": "a:b" } })
    }, [])
    expect(shown(first)).toMatchObject([
      {
        at: "events order.created",
        tap: "bus",
        key: "k1",
        headers: { "x-kind": "a:b" },
        body: '{"total":1.50,"é":"😀"}',
      },
      { at: "events order.paid" },
    ])
    expect(first[1]).toMatchObject({ headers: [], body: bytes })

    const keys = Array.from({ length: 8 }, (_, n) => `key-${n}`)
    const many = await watch.step(async () => {
      for (const turn of ["1", "2", "2"]) for (const key of keys) await bus.send("order.created", turn, { key })
    })
    const lanes = keys.map((_, lane) => many.filter((effect) => effect.lane === lane))
    expect(lanes.map(bodies)).toEqual(keys.map(() => ["1", "2", "2"]))
    expect(lanes.map((lane) => new Set(shown(lane).map(({ key }) => key)).size)).toEqual(keys.map(() => 1))

    const slow = await watch.step(() => void sleep(300).then(() => bus.send("order.paid", "slow")), first.slice(1))
    expect(bodies(slow)).toEqual(["slow"])

    const published = await watch.step(async () => {
      await watch.publish(request("PUBLISH", "/bus/order.paid?key=k1", "command"))
      await bus.send("order.paid", "command", { key: "k1" })
    })
    expect(bodies(published), "only the step's own copy is left out").toEqual(["command"])

    await bus.send("order.paid", "extra")
    expect(bodies(await watch.drain())).toEqual(["extra"])
  })

  it("is unavailable, and never silent, once the broker has stopped", async () => {
    const bus = await open()
    const watch = await watching({ bus: { ...bus.tap, ...QUICK } })
    await expect(watch.step(bus.stop)).rejects.toMatchObject(unavailable(/legacy tap bus dropped/))
    await expect(watch.drain()).rejects.toMatchObject(unavailable(/dropped/))
    await expect(watching({ bus: bus.tap })).rejects.toMatchObject(unavailable(/could not attach: \S/))
  })
}
