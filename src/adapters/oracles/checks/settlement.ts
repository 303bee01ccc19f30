import type { Decimal } from "decimal.js"
import { type BillingEvent, defineOracle, type Oracle, type Outcome, type Row } from "../../../kernel/model/oracle.ts"
import { groupBy } from "../../../kernel/value/value.ts"
import type { Movements } from "../feed.ts"
import { Exact, isPosting, sizeOf } from "../money.ts"
import { gap, posted, unlessInDoubt, unverifiable } from "./outcomes.ts"

const LINE = { reference: "text", amount: "money", currency: "currency", type: "text?" } as const
type Line = Row<typeof LINE>

/** What providers call a line, beside the feed's own types. */
export const LINE_TYPES = { charge: ["CAPTURED", "SALE", "PAYMENT", "SETTLED"], refund: ["REFUNDED"] }

const UNKNOWN_LINE = "a line with its reference has a type that is in none of the lists under `types`"

/** A charge and its refunds may share a reference, so a line and an event pair by reference and direction. */
const keyOf = (reference: string, isRefund: boolean): string => `${isRefund ? "-" : "+"}${reference}`

const signed = (event: BillingEvent): Decimal =>
  sizeOf(event, event.amount!).times(event.movement === "refund" ? -1 : 1)

/** Equal amounts pair first. What is left on either side is a gap. */
function* pair(events: ReadonlyArray<BillingEvent>, lines: ReadonlyArray<Line>): Iterable<Outcome> {
  const open = groupBy(lines, (line) => `${line.currency}${new Exact(line.amount).toFixed()}`)
  const unpaired: Array<BillingEvent> = []
  for (const event of events) {
    if (open.get(`${event.currency}${signed(event).toFixed()}`)?.pop() === undefined) unpaired.push(event)
    else yield posted(event.id)
  }
  const spare = [...open.values()].flat()
  for (const event of unpaired) {
    const line = spare.pop()
    if (line === undefined) yield gap(event.id, "timesSettled", lines.length, events.length)
    else if (line.currency !== event.currency) yield gap(event.id, "currency", line.currency, event.currency!)
    else yield gap(event.id, "amount", line.amount, signed(event).toFixed())
  }
  if (spare.length > 0) yield gap(events.at(-1)!.id, "timesSettled", lines.length, events.length)
}

/** Every charge and refund is settled once, for its amount, and nothing else is settled. */
export const settlement = (sourceIsWider: boolean, movementOf: Movements): Oracle =>
  defineOracle({
    reads: LINE,
    *check(events, rows) {
      const lines: Array<Line> = []
      // Such a line may be a chargeback or a failed payment, so neither its presence nor its amount proves anything.
      const inDoubt = new Set<string>()
      for (const row of rows) {
        const movement = row.type === undefined ? "charge" : movementOf(row.type)
        if (movement === "unknown") inDoubt.add(row.reference)
        const lacksSign = movement === "refund" && !row.amount.startsWith("-")
        if (movement !== "none") lines.push(lacksSign ? { ...row, amount: `-${row.amount}` } : row)
      }
      const settled = groupBy(lines, (line) => keyOf(line.reference, line.amount.startsWith("-")))
      const billed = groupBy(events.filter(isPosting), ({ reference, movement }) =>
        reference === undefined ? "" : keyOf(reference, movement === "refund"),
      )
      for (const [key, group] of billed) {
        if (inDoubt.has(key.slice(1))) for (const { id } of group) yield unverifiable(id, UNKNOWN_LINE)
        else if (key !== "" && group.every((event) => event.amount !== undefined && event.currency !== undefined)) {
          yield* pair(group, settled.get(key) ?? [])
        } else for (const { id } of group) yield unverifiable(id, "it has no reference, no amount or no currency")
      }
      if (sourceIsWider) return
      const weigh = unlessInDoubt(events, "reference")
      for (const [key, group] of settled) {
        if (billed.has(key)) continue
        for (const { reference } of group) {
          const id = `settled ${reference}`
          yield inDoubt.has(reference)
            ? unverifiable(id, UNKNOWN_LINE)
            : weigh(reference, gap(id, "reference", reference, null))
        }
      }
    },
  })
