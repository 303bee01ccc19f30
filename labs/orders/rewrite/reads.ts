import { pool } from "./database.ts"

const PAGE = 3

const instant = (column: string): string => `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')`

const PRODUCTS = `SELECT sku, title, (price * 100)::int AS "priceCents", 'EUR' AS currency FROM product`

const ORDERS = `
  SELECT id, account_id AS "accountId", status, sku, quantity, (amount * 100)::int AS "totalCents",
         (refunded * 100)::int AS "refundedCents", ${instant("placed_at")} AS "createdAt"
  FROM purchase`

const FEED = `
  SELECT e.id::text, type, purchase_id::text AS "orderId", merchant_id AS "merchantId", reference, e.amount, fee,
         'EUR' AS currency, ${instant("occurred_at")} AS "occurredAt"
  FROM billing_event e JOIN purchase p ON p.id = purchase_id`

type Rows = Promise<Array<object>>

const select = async (sql: string, ...values: Array<unknown>): Rows => (await pool.query(sql, values)).rows

export const products = (): Rows => select(`${PRODUCTS} ORDER BY sku`)
export const product = (sku: string): Rows => select(`${PRODUCTS} WHERE sku = $1`, sku)
export const order = (id: number): Rows => select(`${ORDERS} WHERE id = $1::bigint`, id)
export const ordersOf = (account: string): Rows => select(`${ORDERS} WHERE account_id = $1 ORDER BY id`, account)
export const billingEvents = (after: number): Rows =>
  select(`${FEED} WHERE e.id > $1 ORDER BY e.id LIMIT $2`, after, PAGE)
