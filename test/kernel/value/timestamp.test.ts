import { FastCheck as fc } from "effect"
import { expect, it } from "vitest"
import { isSameInstant, timestampOf } from "../../../src/kernel/value/timestamp.ts"
import { Value } from "../../../src/kernel/value/value.ts"
import { SEEDED } from "../../support/json-arbitrary.ts"

it("reads the instant that Date does", () => {
  const date = fc.date({ min: new Date("1600-01-01"), max: new Date("2999-01-01"), noInvalidDate: true })
  fc.assert(
    fc.property(date, (at) => {
      expect(timestampOf(Value.string(at.toISOString()))!.nanoseconds()).toBe(BigInt(at.getTime()) * 1_000_000n)
    }),
    SEEDED,
  )
})

it.each([
  "2031-03-01T13:00:00.000+01:00",
  "2031-03-01 12:00:00 UTC",
  "2031/03/01 07:00:00 -0500",
  "20310301T120000Z",
  "Sat, 01 Mar 2031 12:00:00 GMT",
  "Sat Mar  1 12:00:00 UTC 2031",
  "01/Mar/2031:12:00:00 +0000",
  "/Date(1930132800000)/",
  "1930132800",
])("takes %s for the same instant", (text) => {
  expect(isSameInstant(Value.string("2031-03-01T12:00:00Z"), Value.string(text))).toBe(true)
})

it.each([
  "3/17/2031, 1:05:00 PM",
  "17/03/2031 13:05",
  "17.3.2031, 13:05:00",
  "March 17, 2031 at 1:05 pm",
  "20310317130500",
])("reads the local time %s", (text) =>
  expect(isSameInstant(Value.string("2031-03-17T13:05:00"), Value.string(text))).toBe(true),
)

it.each([
  ["2031-03-01T12:00:00Z", "2031-03-01T12:00:00"],
  ["2031-03-01T00:00:00Z", "2031-03-01"],
  ["2031-03-01 12:00:00 EST", "2031-03-01 12:00:00 PST"],
  ["2031-03-01T12:00:00.000000001Z", "2031-03-01T12:00:00Z"],
  ["1930132800", "1930132800000"],
])("does not take %s for %s", (a, b) => {
  expect(isSameInstant(Value.string(a), Value.string(b))).toBe(false)
})

it.each(["2031-02-29T00:00:00Z", "2031-13-01", "2031-03-01T24:00:00Z", "Invalid Date", "0001-01-01T00:00:00Z", "4899"])(
  "refuses %s",
  (text) => {
    expect(timestampOf(Value.string(text))).toBeUndefined()
  },
)
