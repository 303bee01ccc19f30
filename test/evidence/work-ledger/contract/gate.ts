import { Effect } from "effect"
import { expect } from "vitest"
import { diverged, divergence, INPUTS, parity, promotionRequest, unverifiable } from "../../../support/work-events.ts"
import { entriesOf, type Fresh, testsOf } from "./subject.ts"

const removal = (action, fixtureSetHash = INPUTS.fixtureSetHash) =>
  ({ type: "fixtures", action, adapter: "shop", unit: "items", fixtureSetHash, count: 1, author: "test" }) as const

const lowered = { threshold: 0.5, parityRate: 0.9, divergences: [divergence()] }

/** A history, and why the gate then refuses; null if it opens. */
const CASES = {
  "no verdict": [[], "NOT_VERIFIED"],
  PARITY: [[parity()], null],
  "PARITY of other code": [[parity({ candidateHash: "other" })], "NOT_VERIFIED"],
  "PARITY on another set": [[parity({ fixtureSetHash: "other" })], "NOT_VERIFIED"],
  "PARITY under other rules": [[parity({ ruleSetHash: "other" })], "NOT_VERIFIED"],
  "PARITY under another configuration": [[parity({ configHash: "other" })], "NOT_VERIFIED"],
  "PARITY of another unit": [[parity({ unit: "cart" })], "NOT_VERIFIED"],
  "PARITY, then DIVERGED on an older set": [[parity(), diverged({ fixtureSetHash: "older" })], null],
  "PARITY, then DIVERGED": [[parity(), diverged()], "DIVERGED"],
  "DIVERGED, then PARITY": [[diverged(), parity()], "DIVERGED"],
  "DIVERGED, then PARITY of mended code": [[diverged({ candidateHash: "broken" }), parity()], null],
  "DIVERGED, other code, and back": [[diverged(), parity({ candidateHash: "other" }), parity()], "DIVERGED"],
  "PARITY, then UNVERIFIABLE": [[parity(), unverifiable()], "UNVERIFIABLE"],
  "UNVERIFIABLE, then PARITY": [[unverifiable(), parity()], null],
  "a failed self-check": [[unverifiable("SELF_CHECK_FAILED", { selfCheckPassed: false })], "SELF_CHECK_FAILED"],
  "PARITY without a passed self-check": [[parity({ selfCheckPassed: false })], "SELF_CHECK_FAILED"],
  "code that changed during the run": [[parity({ candidateChanged: true })], "NOT_VERIFIED"],
  "DIVERGED while the code changed, then PARITY": [[diverged({ candidateChanged: true }), parity()], null],
  "a lowered threshold that was not needed": [[parity({ threshold: 0.5 })], "THRESHOLD_LOWERED"],
  "a lowered threshold that was not needed, then PARITY": [[parity({ threshold: 0.5 }), parity()], null],
  "a pass by lowering, then PARITY": [[parity(lowered), parity()], "DIVERGED"],
  "a divergence that lowering made UNVERIFIABLE, then PARITY": [
    [unverifiable("UNPARSEABLE", lowered), parity()],
    "DIVERGED",
  ],
  "a raised threshold": [[parity({ declaredThreshold: 0.9 })], null],
  "divergences within the declared threshold": [[parity({ ...lowered, threshold: 0.9, declaredThreshold: 0.9 })], null],
  "a set that has gone stale": [[parity({ staleAt: "2020-01-01T00:00:00.000Z" })], "FIXTURE_STALE"],
  "a set that is yet to go stale": [[parity({ staleAt: "2999-01-01T00:00:00.000Z" })], null],
  "an erasure in the set": [[parity(), removal("erase")], "FIXTURE_ERASED"],
  "an erasure in the verdict's bundle": [[parity({ verdictId: "v-1" }), removal("erase", "v-1")], "BUNDLE_ERASED"],
  "an erasure in another set, and an archive": [[parity(), removal("erase", "other"), removal("archive")], null],
} as const

export function gateContract(fresh: Fresh) {
  const test = testsOf(fresh)

  for (const [name, [history, reason]] of Object.entries(CASES)) {
    test(`the gate ${reason === null ? "opens" : "stays closed"} after ${name}`, function* (work) {
      for (const event of history) yield* work.append(event)
      const outcome = yield* work.promote(promotionRequest())
      expect(outcome).toMatchObject(reason === null ? { type: "promotion" } : { type: "refusal", reason })
      expect((yield* entriesOf(work)).at(-1).event).toEqual(outcome)
      if (reason === null || !/DIVERGED|ERASED/.test(reason)) return
      const { adapters } = yield* work.overview("2999-01-01T00:00:00.000Z")
      expect(adapters[0].units[0].barred).toBe(reason)
    })
  }

  test("an outcome cites the verdict that decided it", function* (work) {
    const [first, second, third] = [parity(), parity(), diverged()]
    yield* work.append(first)
    yield* work.append(second)
    expect((yield* work.promote(promotionRequest())).verdictId).toBe(second.verdictId)
    yield* work.append(third)
    yield* work.append(parity())
    expect((yield* work.promote(promotionRequest())).verdictId).toBe(third.verdictId)
  })

  test("what only the workspace can see refuses a promotion too", function* (work) {
    yield* work.append(parity())
    expect(yield* work.promote(promotionRequest({ obstacle: "LAB_CHANGED" }))).toMatchObject({ reason: "LAB_CHANGED" })
  })

  test("no promotion follows a divergence that it raced with", function* (work) {
    yield* work.append(parity())
    const promotions = Array.from({ length: 4 }, () => work.promote(promotionRequest()))
    yield* Effect.all([...promotions, work.append(diverged()), ...promotions], { concurrency: "unbounded" })
    const order = (yield* entriesOf(work)).map(({ event }) => event.verdict ?? event.type).join(" ")
    expect(order).toMatch(/^PARITY( promotion)* DIVERGED( refusal)*$/)
    expect((yield* work.head).size).toBe(10)
  })
}
