import { type BillingEvent, defineOracle, type Oracle, type Outcome, type Row } from "../../../kernel/model/oracle.ts"
import type { OneOracle } from "../../../kernel/settings/oracles.ts"
import { groupBy } from "../../../kernel/value/value.ts"
import type { Movements } from "../feed.ts"
import { Exact, isPosting, PLACES, sizeOf } from "../money.ts"
import { gap, posted, unverifiable } from "./outcomes.ts"

const TERMS = {
  merchantId: "text",
  currency: "currency",
  percent: "percent",
  fixed: "money?",
  type: "text?",
  validFrom: "time?",
  validTo: "end?",
} as const

const ROUNDING = {
  "half-up": Exact.ROUND_HALF_UP,
  "half-even": Exact.ROUND_HALF_EVEN,
  up: Exact.ROUND_UP,
  down: Exact.ROUND_DOWN,
}

/** Each event's fee is what its merchant's terms gave on the day. Terms without a type are for charges. */
export const contract = (rounding: OneOracle["rounding"], movementOf: Movements): Oracle => {
  const checkFee = (event: BillingEvent, ofMerchant: ReadonlyArray<Row<typeof TERMS>>): Outcome => {
    const { id, amount, currency, fee, movement, occurredAt } = event
    const inForce = ofMerchant.filter(
      ({ currency: agreed, type, validFrom = occurredAt, validTo = occurredAt }) =>
        agreed === currency &&
        (type === undefined ? "charge" : movementOf(type)) === movement &&
        validFrom <= occurredAt &&
        occurredAt <= validTo,
    )
    const [terms] = inForce
    if (terms === undefined && movement === "refund" && new Exact(fee ?? 0).isZero()) {
      return { status: "no-posting-expected", eventId: id }
    }
    if (amount === undefined || fee === undefined) return unverifiable(id, "it has no amount or no fee")
    if (terms === undefined) return unverifiable(id, "no terms cover its merchant, currency and date")
    if (inForce.length > 1) return unverifiable(id, "several terms cover its merchant, currency and date")
    const places = PLACES.get(terms.currency)
    if (places === undefined) return unverifiable(id, "its currency is not in ISO 4217, so its fee cannot be rounded")
    const due = sizeOf(event, amount)
      .times(terms.percent)
      .div(100)
      .plus(terms.fixed ?? 0)
      .toFixed(places, ROUNDING[rounding ?? "half-up"])
    return new Exact(fee).eq(due) ? posted(id) : gap(id, "fee", due, fee)
  }
  return defineOracle({
    reads: TERMS,
    check(events, rows) {
      const terms = groupBy(rows, (row) => row.merchantId)
      return events.filter(isPosting).map((event) => checkFee(event, terms.get(event.merchantId ?? "") ?? []))
    },
  })
}
