import { bill, eventOf, queue } from "./books.ts"
import { pool, transaction } from "./database.ts"

const held = await pool.query(
  "SELECT id, sku, quantity FROM purchase WHERE status = 'held' AND placed_at < now() - interval '1 day' ORDER BY id",
)

for (const { id: orderId, sku, quantity } of held.rows) {
  await transaction(async (tx) => {
    await tx.query("UPDATE purchase SET status = 'expired' WHERE id = $1", [orderId])
    await tx.query("UPDATE product SET stock = stock + $1 WHERE sku = $2", [quantity, sku])
    await bill(tx, { type: "CANCEL", orderId })
    await queue(tx, "order.expired", eventOf({ orderId }))
  })
}

await pool.end()
