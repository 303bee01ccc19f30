import { describe, expect, test } from "vitest"
import { check, event, gapsOf, listed } from "../../support/oracles.ts"

const refund = (id: number, more: object) => event(id, { type: "REFUND", ...more })

describe("the order-store cross-check", () => {
  const order = (orderId: number, captured = "10", more = {}) => ({
    orderId,
    captured,
    refunded: 0,
    currency: "EUR",
    ...more,
  })
  const run = (events: object[], orders: object[], more = {}) =>
    check({ kind: "order-store", feed: listed(...events), source: listed(...orders), ...more })

  test("adds up an order's charges and refunds exactly", async () => {
    const events = [
      event(1, { amount: "0.1" }),
      event(2, { orderId: 1, amount: "0.2" }),
      refund(3, { orderId: 1, amount: "-0.05" }),
    ]
    expect(await run(events, [order(1, "0.30", { refunded: "0.05" }), order(2, "0")])).toMatchObject({
      posted: 3,
      gaps: 0,
      unverifiable: 0,
    })
  })

  test("sees a cent in a sum that no double holds", async () => {
    const report = await run([event(1, { amount: "90071992547409.93" })], [order(1, "90071992547409.92")])
    expect(report).toMatchObject({ gaps: 1, examples: [{ field: "captured" }] })
  })

  test("finds gaps in both directions", async () => {
    const events = [event(1), event(2, { orderId: 1 }), event(3), event(4, { currency: "USD" }), event(5)]
    const report = await run(events, [order(1), order(4), order(5, "10", { refunded: "4" }), order(6)])
    expect(gapsOf(report)).toEqual([
      '1 captured "10" "20"',
      '2 captured "10" "20"',
      '3 orderId null "3"',
      '4 currency "EUR" "USD"',
      'order 5 refunded "4" null',
      'order 6 captured "10" null',
    ])
  })

  test("an event of an unknown type leaves its order in doubt", async () => {
    const report = await run(
      [event(1), event(2, { orderId: 1, type: "SALE" }), event(3)],
      [order(1, "20"), order(3, "20")],
    )
    expect(report).toMatchObject({ posted: 0, unverifiable: 2, gaps: 1 })
  })

  test("leaves other orders alone in a wider store", async () => {
    expect(await run([event(1)], [order(1), order(2)], { sourceIsWider: true })).toMatchObject({ posted: 1, gaps: 0 })
  })

  test.each([
    ["no order", [event(1, { orderId: null })], [order(1, "0")]],
    ["no amount", [event(1, { amount: null })], [order(1)]],
    ["an order listed twice", [event(1)], [order(1), order(1)]],
    ["a store without refunds", [refund(1, {})], [order(1, "0", { refunded: null })]],
  ])("cannot verify an event with %s", async (_, events, orders) => {
    expect(await run(events, orders)).toMatchObject({ posted: 0, gaps: 0, unverifiable: 1 })
  })
})

describe("provider settlement", () => {
  const line = (reference: string, amount = "10", more = {}) => ({ reference, amount, currency: "EUR", ...more })
  const run = (events: object[], lines: object[], more = {}) =>
    check({ kind: "settlement", feed: listed(...events), source: listed(...lines), ...more })

  test("pairs refunds that share their charge's reference, by sign or by type", async () => {
    const events = [
      event(1),
      refund(2, { reference: "ch-1", amount: "3" }),
      refund(3, { reference: "ch-1", amount: "4" }),
    ]
    const lines = [line("ch-1", "4", { type: "Refund" }), line("ch-1", "-3.00"), line("ch-1")]
    expect(await run(events, lines)).toMatchObject({ posted: 3, gaps: 0 })
  })

  test.each([
    ["never settled", [event(1), event(2)], [line("ch-2")], "1 timesSettled 0 1"],
    ["settled twice", [event(1)], [line("ch-1"), line("ch-1")], "1 timesSettled 2 1"],
    ["billed twice", [event(1), event(2, { reference: "ch-1" })], [line("ch-1")], "2 timesSettled 1 2"],
    ["settled for another amount", [event(1)], [line("ch-1", "10.01")], '1 amount "10.01" "10"'],
    ["settled in another currency", [event(1)], [line("ch-1", "10", { currency: "usd" })], '1 currency "USD" "EUR"'],
    ["settled without an event", [event(1)], [line("ch-1"), line("ch-9")], 'settled ch-9 reference "ch-9" null'],
    ["settled though cancelled", [event(1, { type: "CANCEL" })], [line("ch-1")], 'settled ch-1 reference "ch-1" null'],
  ])("finds a charge that was %s", async (_, events, lines, gap) => {
    expect(gapsOf(await run(events, lines))).toEqual([gap])
  })

  test("a refund that was charged is no match", async () => {
    expect(await run([refund(1, {})], [line("ch-1")])).toMatchObject({ posted: 0, gaps: 2 })
  })

  test.each([
    ["Settled", { posted: 1, gaps: 0 }],
    ["Refunded", { posted: 0, gaps: 2 }],
    ["cancel", { posted: 0, gaps: 1 }],
    ["Chargeback", { posted: 0, gaps: 0, unverifiable: 1 }],
  ])("takes a line of the type %s for what it is", async (type, counts) => {
    expect(await run([event(1)], [line("ch-1", "10", { type })])).toMatchObject(counts)
  })

  test.each([{ reference: null }, { type: "SALE" }])("an event with %j leaves its line in doubt", async (more) => {
    expect(await run([event(1, more)], [line("ch-1")])).toMatchObject({ posted: 0, gaps: 0, unverifiable: 2 })
  })

  test("an unknown event excuses no other line, and a wider file needs no excuse", async () => {
    expect((await run([event(1, { type: "SALE" })], [line("ch-1"), line("ch-2")])).gaps).toBe(1)
    expect((await run([event(1)], [line("ch-1"), line("ch-2")], { sourceIsWider: true })).gaps).toBe(0)
  })
})

describe("the contract check", () => {
  const terms = (percent: string, more = {}) => ({ merchantId: "m", currency: "EUR", percent, ...more })
  const run = (events: object[], rows: object[], more = {}) =>
    check({ kind: "contract", feed: listed(...events), source: listed(...rows), ...more })

  test("applies the terms of the day, whose last day counts", async () => {
    const rows = [terms("10", { validTo: "2027-01-02" }), terms("2.9%", { fixed: "0.30", validFrom: "2027-01-03" })]
    const report = await run([event(2, { fee: "1" }), event(3, { fee: "0.59" }), event(4, { fee: "1.00" })], rows)
    expect([report.posted, gapsOf(report)]).toEqual([2, ['4 fee "0.59" "1.00"']])
  })

  test.each([
    [undefined, "EUR", "10.05", "1.01"],
    ["half-even", "EUR", "10.05", "1.00"],
    ["up", "EUR", "10.01", "1.01"],
    ["down", "EUR", "10.09", "1.00"],
    [undefined, "JPY", "1005", "101"],
    [undefined, "HUF", "10.05", "1.01"],
    [undefined, "KWD", "10.05", "1.005"],
  ])("rounds %s in %s", async (rounding, currency, amount, fee) => {
    expect((await run([event(1, { amount, fee, currency })], [terms("10", { currency })], { rounding })).posted).toBe(1)
  })

  test("a refund needs terms only if it has a fee", async () => {
    const events = [refund(1, { fee: "0" }), refund(2, { fee: "0.50" })]
    expect(await run(events, [terms("10")])).toMatchObject({ noPostingExpected: 1, unverifiable: 1 })
    expect(await run(events, [terms("0", { type: "refund", fixed: "0.5" })])).toMatchObject({ gaps: 1, posted: 1 })
  })

  test.each([
    ["no terms", [terms("10", { merchantId: "other" })]],
    ["several terms", [terms("10"), terms("11")]],
  ])("cannot verify a fee that %s cover", async (why, rows) => {
    const report = await run([event(1, { fee: "1" })], rows)
    expect(report).toMatchObject({ posted: 0, unverifiable: 1, whyUnverifiable: expect.stringContaining(why) })
  })
})
