import { execFileSync } from "node:child_process"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { startKafkaMock } from "../../support/kafka.ts"
import { busContract } from "./bus-contract.ts"
import { bodies, QUICK, shown, watching } from "./watching.ts"

let mock: Awaited<ReturnType<typeof startKafkaMock>>
beforeAll(async () => void (mock = await startKafkaMock()))
afterAll(() => mock.stop())

describe("the Kafka tap on librdkafka's mock", () => {
  it("shares no partition with another tap, and tells a tombstone from an empty message", async () => {
    const tap = { bus: { kind: "kafka", url: { address: "kafka" }, topics: ["signals"], ...QUICK } }
    const producer = await mock.producer()
    const open = () => watching(tap, { addresses: { kafka: mock.address } })
    const [one, other] = await Promise.all([open(), open()])
    const messages = [0, 1, 2, 3].map((partition) => ({ partition, key: `${partition}`, value: partition ? "" : null }))
    const seen = await one.step(() => producer.send({ topic: "signals", messages }))
    for (const effects of [seen, await other.drain()]) {
      const byKey = Object.fromEntries(shown(effects).map(({ key, tombstone }) => [key, tombstone]))
      expect(byKey).toStrictEqual({ 0: true, 1: undefined, 2: undefined, 3: undefined })
    }
  })

  it("reads every compression that a producer may choose", async () => {
    const watch = await watching({ bus: { kind: "kafka", url: mock.address, topics: ["packed"], ...QUICK } })
    for (const codec of ["gzip", "snappy", "lz4", "zstd"]) {
      const input = codec.repeat(40_000)
      const seen = await watch.step(() =>
        execFileSync("kcat", ["-P", "-b", mock.address, "-t", "packed", "-z", codec], { input }),
      )
      expect(bodies(seen)).toEqual([input])
    }
  })

  busContract(async () => {
    const producer = await mock.producer()
    return {
      tap: { kind: "kafka", url: `kafka://${mock.address}`, topics: ["order.created", "order.paid"] },
      send: (topic, value, more) => producer.send({ topic, messages: [{ value, ...more }] }),
      stop: mock.stop,
    }
  })
})
