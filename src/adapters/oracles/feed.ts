import type { BillingEvent, Row } from "../../kernel/model/oracle.ts"
import type { OneOracle } from "../../kernel/settings/oracles.ts"
import { foldName } from "./sources/records.ts"

/** The id comes first, because a source's first field is its cursor. */
export const FEED_FIELDS = {
  id: "text",
  type: "text",
  occurredAt: "time",
  orderId: "text?",
  merchantId: "text?",
  reference: "text?",
  amount: "money?",
  fee: "money?",
  currency: "currency?",
} as const

const TYPES = {
  charge: ["CAPTURE", "CHARGE"],
  refund: ["REFUND"],
  none: ["REDEEMED", "UNREDEEMED", "FULFILLED", "VIEWED", "CANCEL", "RESCIND_AUTHORIZATION"],
}

export type Movements = (type: string) => BillingEvent["movement"]

/** Later lists win over earlier ones, and all over the built-in one. */
export const movementsOf = (...lists: ReadonlyArray<OneOracle["types"]>): Movements => {
  const known = new Map(
    [TYPES, ...lists]
      .flatMap((list = {}) => Object.entries(list))
      .flatMap(([movement, names = []]) => names.map((name) => [foldName(name), movement as BillingEvent["movement"]])),
  )
  return (type) => known.get(foldName(type)) ?? "unknown"
}

/** A window is large, so its rows become its events in place. Oracles run one at a time. */
export const eventsOf = (rows: ReadonlyArray<Row>, movementOf: Movements): Array<BillingEvent> =>
  (rows as ReadonlyArray<Row<typeof FEED_FIELDS>>).map((row) => Object.assign(row, { movement: movementOf(row.type) }))
