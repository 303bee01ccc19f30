import { describe, expect, test } from "vitest"
import { oraclesMemory } from "../../../src/adapters/oracles/memory.ts"
import { OraclesLive } from "../../../src/adapters/oracles/oracles.ts"
import { defineOracle, sampleOf } from "../../../src/kernel/model/oracle.ts"
import { check, checkAll, csvFile, event, gapsOf, listed } from "../../support/oracles.ts"

const feed = listed(event(1))
const source = listed({ reference: "ch-1", amount: 10, currency: "EUR" })
const own = (outcomes: () => unknown, more = {}) => ({
  kind: "custom",
  feed,
  oracle: { reads: "the books", check: outcomes },
  ...more,
})

describe.each([
  ["live", OraclesLive],
  ["memory", oraclesMemory({ settled: { posted: 1 } })],
])("Oracles, %s", (_, layer) => {
  const oracles = { settled: { kind: "settlement", feed, source }, sourceless: { kind: "contract", feed } }

  test("reports on the unit's oracles in its order, and one without a source is unavailable", async () => {
    const [sourceless, settled] = await checkAll(oracles, { layer, unit: { oracles: ["sourceless", "settled"] } })
    expect(sourceless).toMatchObject({
      name: "sourceless",
      posted: 0,
      unavailable: expect.stringMatching(/no `source`/),
    })
    expect(settled).toMatchObject({ name: "settled", posted: 1, gaps: 0, threshold: 1 })
    expect(settled).not.toHaveProperty("unavailable")
  })

  test("has nothing to say of a unit without oracles", async () => {
    expect(await checkAll(oracles, { layer, unit: { oracles: undefined } })).toEqual([])
  })
})

test("events that need no posting stay out of the sample, and an unknown type is never passed", async () => {
  const types = ["REDEEMED", "UNREDEEMED", "FULFILLED", "VIEWED", "CANCEL", "RESCIND_AUTHORIZATION", "CHARGEBACK"]
  const events = listed(event(1), ...types.map((type, at) => event(at + 2, { type })))
  const report = await check({ kind: "settlement", feed: events, source })
  expect(report).toMatchObject({
    posted: 1,
    noPostingExpected: 6,
    unverifiable: 1,
    whyUnverifiable: expect.stringMatching(/`types`/),
  })
  expect(sampleOf(report)).toBe(2)
})

test("a team's own types win over the built-in ones", async () => {
  const events = listed(event(1, { type: "sale" }), event(2), event(3, { type: "VIEWED" }))
  const report = await check({
    kind: "settlement",
    feed: events,
    source,
    types: { charge: ["SALE"], none: ["CAPTURE"] },
  })
  expect(report).toMatchObject({ posted: 1, noPostingExpected: 2, unverifiable: 0 })
})

test("an event listed twice does not count twice", async () => {
  const report = await check(own(() => [{ status: "posted", eventId: "1" }], { feed: listed(event(1), event(1)) }))
  expect([report.posted, gapsOf(report)]).toEqual([1, ["1 timesListed 1 2"]])
})

test("a threshold is met by exactly its share", async () => {
  expect((await check({ kind: "settlement", feed, source, threshold: 99.999 })).threshold).toBe(99_999 / 100_000)
})

test("wraps a reconciliation's output, and passes nothing that it left out", async () => {
  const oracle = defineOracle({
    reads: { eventId: "text", booked: "money" },
    check: (_, rows) =>
      rows.map(({ eventId, booked }) =>
        booked === "10.00"
          ? { status: "posted", eventId }
          : { status: "gap", eventId, field: "booked", expected: booked, actual: "10.00" },
      ),
  })
  const output = csvFile("Event ID;Booked\n1;10,00\n2;10,00\n2;9,00\n77;10,00\n")
  const report = await check({ kind: "custom", oracle, feed: listed(event(1), event(2), event(3)), source: output })
  expect(report).toMatchObject({ source: "the file", posted: 1, gaps: 1, unverifiable: 1 })
})

test("masks examples by value and by the adapter's field names, and keeps the first ten", async () => {
  const gap = {
    status: "gap",
    eventId: "ada@example.com",
    field: "nickname",
    expected: "Countess",
    actual: "Enchantress",
  }
  const report = await check(
    own(() => Array(12).fill(gap)),
    { adapter: { masking: { fields: ["nickname"] } } },
  )
  expect([report.gaps, report.examples.length, report.examples[0]!.field]).toEqual([12, 10, "nickname"])
  expect(JSON.stringify(report)).not.toMatch(/ada@|Countess|Enchantress/)
  expect(report.examples[0]!.expected).not.toBe(report.examples[0]!.actual)
})

test.each<[string, object, RegExp, object?]>([
  [
    "throws",
    own(() => Promise.reject(new Error("no row for ada@example.com"))),
    /^its check threw: no row for (?!ada@)/,
  ],
  ["answers true", own(() => [true]), /something other than/],
  ["hangs", own(() => new Promise(() => {}), { timeoutMs: 20 }), /more than 20 ms/],
  [
    "cannot read its source",
    { kind: "settlement", feed, source: { read: () => Promise.reject(new Error("down")) } },
    /down/,
  ],
  [
    "reads a retired legacy",
    { kind: "order-store", feed, source: { side: "legacy", path: "/" } },
    /retired/,
    { retired: true },
  ],
])("an oracle that %s is unavailable", async (_, oracle, message, adapter) => {
  expect((await check(oracle, { adapter })).unavailable).toMatch(message)
})

test("a mistyped oracle is a mistake in the configuration", async () => {
  await expect(checkAll({ books: own(() => []) }, { unit: { oracles: ["boks"] } })).rejects.toThrow(
    /Did you mean books/,
  )
})
