import type { Eligibility, PromotionEvent } from "../event.ts"

/** A promotion's effects, or the reason why it does not apply. */
type Promotion = (event: PromotionEvent, total: number) => ReadonlyArray<object> | string

const discount = (cents: number): object => ({ cents: Math.round(cents), type: "discount" })

const COUPONS = new Map<string, (total: number) => number | undefined>([
  ["TEN", (total) => total / 10],
  ["FLAT15", (total) => (total >= 6000 ? 1500 : undefined)],
])

/** Switzerland is the declared change. */
const FREE_SHIPPING = new Set(["DE", "AT", "CH"])

const PROMOTIONS: Readonly<Record<PromotionEvent["category"], Promotion>> = {
  welcome: ({ shopper }, total) =>
    shopper.orders === 0 && total >= 2000
      ? [discount(500), { template: "welcome", type: "notify" }]
      : "not a first order of 20.00",
  loyalty: ({ shopper }, total) => {
    if (shopper.tier === "none") return "no tier"
    const points = Math.floor(total / 100) * { silver: 1, gold: 2 }[shopper.tier]
    return points === 0 ? [] : [{ points, type: "points" }]
  },
  coupon: (event, total) => {
    const code = event.code?.trim().toUpperCase() ?? ""
    const cents = COUPONS.get(code)?.(total)
    return cents === undefined ? "no such coupon" : [discount(Math.min(cents, 2500)), { code, type: "redeem" }]
  },
  shipping: ({ country, shopper }, total) =>
    FREE_SHIPPING.has(country) && (total >= 5000 || shopper.tier === "gold")
      ? [{ type: "waive-shipping" }]
      : "shipping is charged",
  bundle: ({ lines }) => {
    const free = lines.map(({ sku, quantity }) => ({ quantity: Math.floor(quantity / 3), sku, type: "free-item" }))
    return free.some(({ quantity }) => quantity > 0)
      ? free.filter(({ quantity }) => quantity > 0)
      : "no three of a kind"
  },
  seasonal: ({ day }, total) =>
    day.slice(5) >= "11-25" || day.slice(5) <= "01-06" ? [discount(total / 5)] : "out of season",
  student: ({ shopper }, total) => (shopper.enrolled ? [discount((total * 15) / 100)] : "not enrolled"),
}

export default function eligibility(event: PromotionEvent): Eligibility {
  const total = event.lines.reduce((sum, { quantity, cents }) => sum + quantity * cents, 0)
  const outcome = total > 0 ? PROMOTIONS[event.category](event, total) : "empty basket"
  return typeof outcome === "string" ? { admitted: false, reason: outcome } : { admitted: true, effects: outcome }
}
