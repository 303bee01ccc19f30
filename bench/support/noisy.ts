import { randomInt, randomUUID } from "node:crypto"
import { order } from "./orders.ts"
import { seeded } from "./random.ts"

type Json = Record<string, unknown>

const shuffled = <A>(items: ReadonlyArray<A>): Array<A> =>
  items
    .map((item) => ({ item, rank: Math.random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item)

/** An order with every kind of noise that a rule covers. */
export const noisy = (number: number): Json => {
  const { lines, ...steady } = order(number) as Json & { lines: Array<Json> }
  const quoteId = randomUUID()
  return {
    ...steady,
    quoteId,
    self: `/quotes/${quoteId}`,
    lines: shuffled(
      lines.map((line, at) => ({ ...line, sku: `${line["sku"]}-${at}`, quoteId, checkedAt: Date.now() })),
    ),
    regions: shuffled(["north", "south", "east", "west"]),
    exchangeRate: 1.0842 + randomInt(1000) / 1e7,
    node: `web-${randomInt(40)}`,
    tookMs: randomInt(400),
    servedAt: new Date().toISOString(),
    ...(randomInt(2) === 0 ? { coupon: null } : {}),
  }
}

/** Ways for a rewrite to be wrong. Half of them are in the very fields that the rules cover. */
const REGRESSIONS: ReadonlyArray<(body: Json, line: Json) => unknown> = [
  (body) => (body["totalCents"] = Number(body["totalCents"]) + 1),
  (body) => (body["totalCents"] = String(body["totalCents"])),
  (body) => delete body["currency"],
  (body) => (body["margin"] = 0),
  (body) => (body["placedOn"] = "2026-12-31"),
  (body) => (body["summary"] = `${body["summary"]} `),
  (_, line) => (line["unitCents"] = Number(line["unitCents"]) - 1),
  (_, line) => (line["inStock"] = !line["inStock"]),
  (body) => (body["lines"] as Array<Json>).pop(),
  (body, line) => (body["lines"] as Array<Json>).push(line),
  (_, line) => (line["quoteId"] = randomUUID()),
  (body) => (body["self"] = `/quotes/${randomUUID()}`),
  (body) => (body["quoteId"] = null),
  (_, line) => (line["checkedAt"] = Math.floor(Date.now() / 1000) - 60),
  (body) => (body["servedAt"] = "Invalid Date"),
  (body) => (body["regions"] = ["north", "north", "east", "west"]),
  (body) => (body["exchangeRate"] = 1.0852),
  (body) => (body["node"] = "undefined"),
  (body) => (body["tookMs"] = -1),
  (body) => (body["coupon"] = ""),
]

/** A noisy order with one seeded regression. */
export const regressed = (number: number): Json => {
  const body = noisy(number)
  const lines = body["lines"] as Array<Json>
  REGRESSIONS[number % REGRESSIONS.length]!(body, lines[seeded(number)(lines.length)]!)
  return body
}
