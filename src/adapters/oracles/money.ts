import currencies from "currency-codes"
import { Decimal } from "decimal.js"
import type { BillingEvent } from "../../kernel/model/oracle.ts"

/** Wide enough that no sum or product of the numbers that a source may hold is ever rounded. */
export const Exact: typeof Decimal = Decimal.clone({ precision: 1000 })

/** By ISO 4217 code, the decimal places of a currency's smallest unit: 2 for EUR, 0 for JPY, 3 for KWD. */
export const PLACES: ReadonlyMap<string, number> = new Map(currencies.data.map(({ code, digits }) => [code, digits]))

export const isPosting = (event: BillingEvent): boolean => event.movement === "charge" || event.movement === "refund"

/** What an event charged or refunded. Feeds differ on whether a refund carries a sign. */
export const sizeOf = (event: BillingEvent, amount: string): Decimal =>
  event.movement === "refund" ? new Exact(amount).abs() : new Exact(amount)
