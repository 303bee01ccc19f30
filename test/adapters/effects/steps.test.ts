import { describe, expect, it } from "vitest"
import { memoryTap } from "../../../src/adapters/effects/memory.ts"
import { headerOf } from "../../../src/kernel/model/exchange.ts"
import type { RawSideEffect } from "../../../src/kernel/model/raw.ts"
import { bodies, QUICK, request, shown, unavailable, watching } from "./watching.ts"

async function onBus(settings = {}) {
  const bus = memoryTap()
  const watch = await watching({ bus: { kind: "custom", tap: bus, ...QUICK, ...settings } })
  const send = (destination: string, body = "", key?: string) => bus.send({ destination, body, key })
  return { bus, watch, send }
}

describe("settling", () => {
  it("gives up on an expected event, says so, and sees it in the step that it does come in", async () => {
    const { watch, send } = await onBus({ timeoutMs: 30 })
    const recorded = await watch.step(() => send("made", "one"))
    expect(await watch.step(() => {}, recorded)).toEqual([])
    expect(watch.logged).toEqual([expect.stringMatching(/did not come within 30 ms.*`timeoutMs`/)])
    expect(bodies(await watch.step(() => send("made", "late"), []))).toEqual(["late"])
  })

  it("says so when a recording saw nothing on a tap", async () => {
    const { watch } = await onBus()
    await watch.step(() => {})
    await watch.drain()
    expect(watch.logged).toEqual([expect.stringContaining("nothing was seen on bus")])
  })

  it("forgets what a reset did", async () => {
    const { watch, send } = await onBus()
    send("seeded")
    await watch.discard()
    expect(await watch.step(() => {})).toEqual([])
  })

  it("numbers lanes by first appearance, afresh in each step and onward in the drain", async () => {
    const { watch, send } = await onBus()
    await watch.step(() => send("made", "", "z"), [])
    const step = await watch.step(() => ["b", "a", "b"].forEach((key) => send("made", "", key)), [])
    for (const key of ["c", "a"]) send("made", "", key)
    expect([...step, ...(await watch.drain())].map(({ lane }) => lane)).toEqual([0, 1, 0, 2, 1])
  })

  it("gives no lane to a message without a key, since only a rule can say whether its order counts", async () => {
    const { watch, send } = await onBus()
    const seen = await watch.step(() => ["b", "a"].forEach((body) => send("made", body)), [])
    expect(shown(seen)).toMatchObject([
      { body: "b", lane: undefined },
      { body: "a", lane: undefined },
    ])
  })

  it("tells a row that was written before a truncation from one written after", async () => {
    const { bus, watch } = await onBus()
    const insert = (id: string) => ({ table: "totals", key: ["id"], after: { id } })
    const seen = await watch.step(() => bus.commit([insert("1"), { table: "totals", key: [] }, insert("2")]), [])
    expect(shown(seen).map(({ thenTruncated }) => thenTruncated)).toEqual([true, undefined, undefined])
  })

  it("refuses a step with more effects than it can hold", async () => {
    const { watch, send } = await onBus()
    const flood = watch.step(() => Array.from({ length: 100_001 }, () => send("made")), [])
    await expect(flood).rejects.toMatchObject(unavailable(/over 100000 effects/))
  })

  it("is unavailable when a tap stops answering without a word", async () => {
    let answers = true
    const tap = { attach: async () => ({ flush: () => new Promise<void>((done) => answers && done()) }) }
    const watch = await watching({ bus: { kind: "custom", tap } }, { target: { timeoutMs: 50 } })
    await expect(watch.step(() => (answers = false))).rejects.toMatchObject(unavailable(/no answer within 50 ms/))
  })
})

describe("a PUBLISH step", () => {
  it("goes to this side's name for the destination", async () => {
    const { bus, watch } = await onBus({ rename: { "commands.v2": "commands" } })
    expect(await watch.step(() => watch.publish(request("PUBLISH", "/bus/topic/commands?key=a%20b", "go")))).toEqual([])
    expect(bus.published).toMatchObject([{ destination: "commands.v2", key: "a b", body: Buffer.from("go") }])
  })

  it("names the taps that there are when it names none of them", async () => {
    const { watch } = await onBus()
    await expect(watch.publish(request("PUBLISH", "/buss/a"))).rejects.toMatchObject({
      remedy: expect.stringMatching(/one of: bus/),
    })
  })
})

describe("correlation", () => {
  /** Three steps. `during[n]` lists the events that arrive in step n, each as its name and the step that caused it. */
  async function pass(during: Array<Array<[string, number]>>, recorded?: Array<ReadonlyArray<RawSideEffect>>) {
    const { bus, watch } = await onBus({ correlation: "X-Trace" })
    const ids: string[] = []
    const steps = []
    for (const [n, events] of during.entries()) {
      const work = () => {
        ids.push(headerOf(watch.correlate(request("POST", "/")).headers, "x-trace")!)
        for (const [destination, cause] of events)
          bus.send({ destination, body: "", headers: [["x-trace", ids[cause]!]] })
      }
      steps.push(await watch.step(work, recorded?.[n]))
    }
    return steps.with(-1, [...steps.at(-1)!, ...(await watch.drain())])
  }
  const record = () => pass([[["made", 0]], [], [["mailed", 0]]])

  it("puts an event where the recording has it, however soon it comes", async () => {
    const recorded = await record()
    expect(shown(recorded[2]!)).toMatchObject([{ at: "events mailed", stepsAgo: 2, headers: { "x-trace": "<step>" } }])
    expect(
      await pass(
        [
          [
            ["mailed", 0],
            ["made", 0],
          ],
          [],
          [],
        ],
        recorded,
      ),
    ).toEqual(recorded)
  })

  it("shows a duplicate beside its original, and an extra event at the end", async () => {
    const replayed = await pass(
      [
        [
          ["made", 0],
          ["made", 0],
          ["mailed", 0],
        ],
        [["extra", 1]],
        [],
      ],
      await record(),
    )
    expect(replayed.map((effects) => effects.map(({ name }) => name))).toEqual([
      ["made", "made"],
      [],
      ["mailed", "extra"],
    ])
  })

  it("keeps the id that a request already has", async () => {
    const { watch } = await onBus({ correlation: "X-Trace" })
    const own = request("GET", "/", "", [["X-TRACE", "abc"]])
    expect(watch.correlate(own)).toBe(own)
  })
})
