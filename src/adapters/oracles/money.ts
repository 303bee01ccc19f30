import { Decimal } from "decimal.js"
import type { BillingEvent } from "../../kernel/model/oracle.ts"

/** Wide enough that no sum or product of the numbers that a source may hold is ever rounded. */
export const Exact: typeof Decimal = Decimal.clone({ precision: 1000 })

const digits = new Map<string, number>()

/** How many decimal places a currency's smallest unit has: 2 for EUR, 0 for JPY, 3 for KWD. */
export const placesOf = (currency: string): number => {
  let places = digits.get(currency)
  if (places === undefined) {
    places = new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits!
    digits.set(currency, places)
  }
  return places
}

export const isPosting = (event: BillingEvent): boolean => event.movement === "charge" || event.movement === "refund"

/** What an event charged or refunded. Feeds differ on whether a refund carries a sign. */
export const sizeOf = (event: BillingEvent, amount: string): Decimal =>
  event.movement === "refund" ? new Exact(amount).abs() : new Exact(amount)
