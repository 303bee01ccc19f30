import { Effect, Fiber, TestClock, TestContext } from "effect"
import { expect, it } from "vitest"
import { type Probe, untilHealthy } from "../../../src/lab/runtime/health.ts"

const outcomeOf = (probe: Probe) =>
  Effect.fork(Effect.merge(Effect.as(untilHealthy(probe, 30_000), "ready"))).pipe(
    Effect.tap(TestClock.adjust(30_000)),
    Effect.flatMap(Fiber.join),
    Effect.provide(TestContext.TestContext),
    Effect.runPromise,
  )

it("passes a service whose health check is always slow", async () => {
  expect(await outcomeOf(Effect.sleep("8 seconds"))).toBe("ready")
})

it("says what it found last when time runs out", async () => {
  expect(await outcomeOf(Effect.delay(Effect.fail("it said no"), 4000))).toBe("was not ready in 30000 ms: it said no")
  expect(await outcomeOf(Effect.never)).toBe("was not ready in 30000 ms: its health check did not answer")
})
