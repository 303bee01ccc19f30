import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import { memoryTap } from "../../../src/adapters/effects/memory.ts"
import { QUICK, shown, watching } from "./watching.ts"

const order = { table: "orders", key: ["id"], after: { id: "1" } }
const row = { table: "outbox", key: [], after: { id: "7", topic: '"made"', payload: '{"a": 1}' } }

async function service(more = {}, timeoutMs = QUICK.timeoutMs) {
  const [db, bus] = [memoryTap(), memoryTap()]
  const outbox = { table: "outbox", destination: "topic", payload: "payload", publishedOn: ["bus"], ...more }
  const watch = await watching({
    db: { kind: "custom", tap: db, outbox, ...QUICK, timeoutMs },
    bus: { kind: "custom", tap: bus },
  })
  return {
    bus,
    commit: db.commit,
    publish: () => bus.send({ destination: "made", body: '{"a":1}' }),
    outboxOf: async (work: () => unknown) => shown(await watch.step(work)).filter(({ at }) => at === "outbox made"),
  }
}

const KEPT = { timesQueued: 1, sameTransaction: true, timesPublished: 1, publishedBeforeCommit: false }

describe("the outbox contract", () => {
  it("holds when the relay is slower than the settle window", async () => {
    const { commit, publish, outboxOf } = await service()
    const seen = await outboxOf(() => {
      commit([order, row])
      void sleep(150).then(publish)
    })
    expect(seen).toMatchObject([{ ...KEPT, committedWith: ["orders"], body: '{"a": 1}' }])
  })

  type Script = (service_: Awaited<ReturnType<typeof service>>) => unknown
  it.each<[string, Script, object[]]>([
    ["never queued", (s) => [s.commit([order]), s.publish()], []],
    [
      "queued twice",
      (s) => [s.commit([order, row, row]), s.publish(), s.publish()],
      Array(2).fill({ timesQueued: 2, timesPublished: 2 }),
    ],
    [
      "queued apart from its change",
      (s) => [s.commit([order]), s.commit([row]), s.publish()],
      [{ sameTransaction: false }],
    ],
    ["never published", (s) => s.commit([order, row]), [{ timesPublished: 0 }]],
    ["published twice", (s) => [s.commit([order, row]), s.publish(), s.publish()], [{ timesPublished: 2 }]],
    [
      "published too soon",
      (s) => sleep(5, s.publish()).then(() => s.commit([order, row])),
      [{ publishedBeforeCommit: true }],
    ],
  ])("shows an event that is %s", async (_, script, changes) => {
    const running = await service({}, 30)
    expect(await running.outboxOf(() => script(running))).toMatchObject(
      changes.map((change) => ({ ...KEPT, ...change })),
    )
  })

  it("pairs by id where the relay wraps the payload", async () => {
    const { bus, commit, outboxOf } = await service({ id: { column: "id", header: "Event-Id" } })
    const seen = await outboxOf(() => {
      commit([order, row])
      bus.send({ destination: "made", headers: [["event-id", "7"]], body: '{"data":{"a":1}}' })
    })
    expect(seen).toMatchObject([KEPT])
  })
})
