import { afterEach, beforeEach, expect, it, vi } from "vitest"
import { memoryTap } from "../../../src/adapters/effects/memory.ts"
import { Steps } from "../../../src/adapters/effects/steps.ts"
import type { RawSideEffect } from "../../../src/kernel/model/raw.ts"
import { bodies, expecting } from "./watching.ts"

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

const MADE: RawSideEffect = { channel: "events", name: "made", attributes: "{}" }
const { signal } = new AbortController()

/** A side with the default timings, on a clock that only the test moves. */
function side() {
  const steps = new Steps(new Map([["bus", { kind: "custom", tap: memoryTap() }]]), () => {})
  const { message } = steps.listenerFor("bus")
  const ended = async (waiting: Promise<RawSideEffect[]>) => {
    let isOver = false
    void waiting.then(() => (isOver = true))
    while (!isOver) await vi.advanceTimersByTimeAsync(25)
    return bodies(await waiting)
  }
  return {
    sendIn: (ms: number, body: string) => setTimeout(() => message!({ destination: "made", body }), ms),
    /** Replays a step that expects one event. The machine first stands still for `stallMs`. */
    async step({ status = 200, stallMs = 0, afterStall = () => {} } = {}) {
      await steps.begin(expecting([MADE]))
      steps.answered(status)
      const waiting = steps.settle(signal)
      await vi.advanceTimersByTimeAsync(0)
      vi.advanceTimersByTime(stallMs)
      afterStall()
      return ended(waiting)
    },
    drain: () => ended(steps.drain(signal)),
  }
}

it("stops waiting for an event that keeps failing to come, until it comes again", async () => {
  const { step, sendIn } = side()
  expect([await step(), await step()]).toEqual([[], []])
  sendIn(200, "slow")
  expect(await step()).toEqual([])
  await vi.advanceTimersByTimeAsync(200)
  expect(await step()).toEqual(["slow"])
  sendIn(4900, "slower")
  expect(await step()).toEqual(["slower"])
})

it("does not count a stall of the machine against the service", async () => {
  const { step, sendIn } = side()
  expect(await step({ stallMs: 60_000, afterStall: () => void sendIn(1000, "held up") })).toEqual(["held up"])
})

it("waits only for silence after a refusal that the recording lacks", async () => {
  const { step, sendIn } = side()
  sendIn(100, "soon")
  expect(await step({ status: 422 })).toEqual(["soon"])
  sendIn(1000, "slow")
  expect(await step({ status: 422 })).toEqual([])
})

it("drains for longer where the expected events were slow", async () => {
  const [quick, slow] = [side(), side()]
  quick.sendIn(10, "expected")
  await quick.step()
  quick.sendIn(900, "extra")
  quick.sendIn(3000, "too late")
  expect(await quick.drain()).toEqual(["extra"])

  slow.sendIn(2000, "expected")
  await slow.step()
  slow.sendIn(3000, "extra")
  expect(await slow.drain()).toEqual(["extra"])
})

it("ends a step even if the bus never falls silent", async () => {
  const { step, sendIn } = side()
  for (let ms = 0; ms < 10_000; ms += 10) sendIn(ms, "tick")
  expect((await step()).length).toBeCloseTo(500, -1)
})
