import { bill, eventOf, queue } from "./books.ts"
import { transaction } from "./database.ts"

/** A broker may deliver a message twice, so a refund is booked once for each reference. */
export const refund = (message: string): Promise<void> =>
  transaction(async (tx) => {
    const { orderId, amountCents, reference } = JSON.parse(message)
    const { rowCount } = await tx.query(
      `UPDATE purchase SET refunded = refunded + $2::numeric / 100
       WHERE id = $1 AND status = 'paid' AND NOT EXISTS (SELECT FROM billing_event WHERE reference = $3)`,
      [orderId, amountCents, reference],
    )
    if (rowCount === 0) return
    await bill(tx, { type: "REFUND", orderId, reference, cents: amountCents, feeCents: 0 })
    await queue(tx, "order.refunded", eventOf({ orderId, refundedCents: amountCents }))
  })
