import { randomUUID } from "node:crypto"
import { seeded } from "./random.ts"

const WORDS =
  "amber birch cedar delta ember fjord grove heath inlet juniper kelp larch moss north opal pine quartz reed".split(" ")

/** An order of about 1.5 KB, the same for the same number. Its lines, optional members and lengths vary. */
export const order = (number: number): Record<string, unknown> => {
  const next = seeded(number)
  const words = (count: number): string => Array.from({ length: count }, () => WORDS[next(WORDS.length)]).join(" ")
  const lines = Array.from({ length: 5 + next(5) }, () => ({
    sku: `SKU-${10_000 + next(90_000)}`,
    title: words(2 + next(4)),
    quantity: 1 + next(9),
    unitCents: 99 + next(20_000),
    taxRate: next(2500) / 10_000,
    tags: Array.from({ length: next(4) }, () => words(1)),
    inStock: next(5) > 0,
    ...(next(3) === 0 ? { note: words(6) } : {}),
  }))
  return {
    orderNumber: `ORD-${1_000_000 + number}`,
    status: ["open", "paid", "shipped", "closed"][next(4)],
    currency: ["EUR", "USD", "GBP"][next(3)],
    placedOn: `2026-0${1 + next(9)}-${10 + next(18)}`,
    lines,
    totalCents: lines.reduce((sum, line) => sum + line.quantity * line.unitCents, 0),
    shipping: {
      carrier: words(1),
      days: 1 + next(7),
      insured: next(2) === 0,
      tracking: next(2) === 0 ? null : `T${next(1e9)}`,
    },
    summary: words(20 + next(15)),
  }
}

/** An order's JSON with the two members that differ on every request. */
export const served = (json: string): string =>
  `{"requestId":"${randomUUID()}",${json.slice(1, -1)},"servedAt":"${new Date().toISOString()}"}`

export const NOISE = [
  { field: "response.body.requestId", kind: "id" },
  { field: "response.body.servedAt", kind: "timestamp" },
] as const
