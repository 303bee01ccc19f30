import { bill, eventOf, queue } from "./books.ts"
import { publish, signal, untilRelayed } from "./bus.ts"
import { transaction } from "./database.ts"
import { addressOf, fault } from "./environment.ts"

const HIGH_VALUE_CENTS = 100_00

export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message)
  }
}

export interface Basket {
  readonly accountId: string
  readonly sku: string
  readonly quantity: number
  readonly paymentMethod: string
}

const charge = async (orderId: number, cents: number, paymentMethod: string): Promise<string> => {
  const amountCents = fault === "wrong-charge" ? cents + 1 : cents
  const answer = await fetch(`http://${addressOf("REWRITE_PAYMENTS")}/charges`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ orderId, amountCents, currency: "EUR", paymentMethod }),
  })
  if (answer.status === 402) throw new Refused(402, "payment declined")
  if (answer.status !== 201) throw new Refused(502, "payment provider failed")
  return ((await answer.json()) as { reference: string }).reference
}

/** Gives the new order's id. */
export const checkout = async ({ accountId, sku, quantity, paymentMethod }: Basket): Promise<number> => {
  const { orderId, totalCents, event } = await transaction(async (tx) => {
    const found = await tx.query(
      `SELECT stock, merchant_id, (price * $2 * 100)::int AS total,
              (round(price * $2 * fee_percent) + fee_fixed * 100)::int AS fee
       FROM product JOIN merchant ON merchant.id = merchant_id WHERE sku = $1 FOR UPDATE OF product`,
      [sku, quantity],
    )
    if (found.rowCount === 0) throw new Refused(422, "unknown product")
    const { stock, merchant_id: merchantId, total: totalCents, fee } = found.rows[0]
    if (stock < quantity) throw new Refused(409, "out of stock")
    await tx.query("UPDATE product SET stock = stock - $1 WHERE sku = $2", [quantity, sku])
    const placed = await tx.query(
      `INSERT INTO purchase (account_id, merchant_id, sku, quantity, status, amount)
       VALUES ($1, $2, $3, $4, 'paid', $5::numeric / 100) RETURNING id`,
      [accountId, merchantId, sku, quantity, totalCents],
    )
    const orderId: number = placed.rows[0].id
    const reference = await charge(orderId, totalCents, paymentMethod)
    const feeCents = fault === "wrong-row" ? fee - 1 : fee
    await bill(tx, { type: "CAPTURE", orderId, reference, cents: totalCents, feeCents })
    const event = eventOf({ orderId, accountId, sku, quantity, totalCents })
    if (fault !== "skip-outbox") await queue(tx, "order.created", event)
    return { orderId, totalCents, event }
  })
  if (fault === "skip-outbox") await publish("order.created", event)
  // A second copy that trailed the answer would be a difference in whichever step came next.
  if (fault === "duplicate-event") await untilRelayed()
  if (totalCents >= HIGH_VALUE_CENTS) {
    await signal(String(orderId), { orderId, totalCents, level: fault === "wrong-signal" ? "low" : "high" })
  }
  return orderId
}
