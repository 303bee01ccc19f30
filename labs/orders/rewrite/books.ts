import { randomUUID } from "node:crypto"
import type { Transaction } from "./database.ts"

export interface Entry {
  readonly type: string
  readonly orderId: number
  readonly reference?: string
  readonly cents?: number
  readonly feeCents?: number
}

export const bill = (tx: Transaction, { type, orderId, reference, cents, feeCents }: Entry): Promise<unknown> =>
  tx.query(
    `INSERT INTO billing_event (type, purchase_id, reference, amount, fee)
     VALUES ($1, $2, $3, $4::numeric / 100, $5::numeric / 100)`,
    [type, orderId, reference, cents, feeCents],
  )

export const eventOf = (fields: object): string =>
  JSON.stringify({ eventId: randomUUID(), occurredAt: `${new Date().toISOString().slice(0, 19)}Z`, ...fields })

export const queue = (tx: Transaction, topic: string, event: string): Promise<unknown> =>
  tx.query("INSERT INTO outbox (topic, message) VALUES ($1, $2)", [topic, event])
