import { type BillingEvent, defineOracle, type Oracle, type Outcome, type Row } from "../../../kernel/model/oracle.ts"
import { groupBy } from "../../../kernel/value/value.ts"
import { Exact, isPosting, sizeOf } from "../money.ts"
import { gap, posted, unlessInDoubt, unverifiable } from "./outcomes.ts"

const ORDER = { orderId: "text", captured: "money", refunded: "money?", currency: "currency" } as const
type Order = Row<typeof ORDER>

const TOTALS = [
  ["charge", "captured"],
  ["refund", "refunded"],
] as const

/** An order's charges must add up to what the store says was captured, and its refunds to what was refunded. */
function* checkOrder(order: Order, events: ReadonlyArray<BillingEvent>, storeKeepsRefunds: boolean): Iterable<Outcome> {
  for (const [movement, field] of TOTALS) {
    const part = events.filter((event) => event.movement === movement)
    const stored = movement === "refund" ? new Exact(order.refunded ?? 0).abs() : new Exact(order.captured)
    if (part.length === 0 && !stored.isZero()) yield gap(`order ${order.orderId}`, field, stored.toFixed(), null)
    const total = part.reduce((sum, event) => sum.plus(sizeOf(event, event.amount ?? "0")), new Exact(0))
    const incomplete = part.some((event) => event.amount === undefined || event.currency === undefined)
    for (const { id, currency } of part) {
      if (incomplete) yield unverifiable(id, "an event of its order has no amount or no currency")
      else if (movement === "refund" && !storeKeepsRefunds) yield unverifiable(id, "the store has no refunded column")
      else if (currency !== order.currency) yield gap(id, "currency", order.currency, currency!)
      else yield total.eq(stored) ? posted(id) : gap(id, field, stored.toFixed(), total.toFixed())
    }
  }
}

export const orderStore = (sourceIsWider: boolean): Oracle =>
  defineOracle({
    reads: ORDER,
    *check(events, rows) {
      const storeKeepsRefunds = rows.some((row) => row.refunded !== undefined)
      const weigh = unlessInDoubt(events, "orderId")
      const check = (order: Order, ofOrder: ReadonlyArray<BillingEvent>): Array<Outcome> =>
        Array.from(checkOrder(order, ofOrder, storeKeepsRefunds), (outcome) => weigh(order.orderId, outcome))
      const stored = groupBy(rows, (row) => row.orderId)
      const billed = groupBy(events.filter(isPosting), (event) => event.orderId ?? "")
      for (const [orderId, ofOrder] of billed) {
        const found = stored.get(orderId) ?? []
        if (found.length === 1) yield* check(found[0]!, ofOrder)
        else {
          for (const { id } of ofOrder) {
            if (orderId === "") yield unverifiable(id, "it has no orderId")
            else if (found.length === 0) yield gap(id, "orderId", null, orderId)
            else yield unverifiable(id, "the store lists its order more than once")
          }
        }
      }
      if (sourceIsWider) return
      for (const row of rows) if (!billed.has(row.orderId)) yield* check(row, [])
    },
  })
