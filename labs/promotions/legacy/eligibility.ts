import type { Eligibility, PromotionEvent } from "../event.ts"

/** The old logic: one function that grew a branch for each promotion. */
export default function eligibility(event: PromotionEvent): Eligibility {
  let total = 0
  for (const line of event.lines) total += line.quantity * line.cents
  if (total <= 0) return { admitted: false }
  const effects: Array<object> = []

  if (event.category === "welcome") {
    if (event.shopper.orders > 0 || total < 2000) return { admitted: false }
    effects.push({ type: "discount", cents: 500 }, { type: "notify", template: "welcome" })
  } else if (event.category === "loyalty") {
    if (event.shopper.tier === "none") return { admitted: false }
    let points = Math.floor(total / 100)
    if (event.shopper.tier === "gold") points *= 2
    if (points > 0) effects.push({ type: "points", points })
  } else if (event.category === "coupon") {
    const code = (event.code ?? "").trim().toUpperCase()
    let cents: number
    if (code === "TEN") cents = Math.round(total / 10)
    else if (code === "FLAT15" && total >= 6000) cents = 1500
    else return { admitted: false }
    effects.push({ type: "discount", cents: cents > 2500 ? 2500 : cents }, { type: "redeem", code })
  } else if (event.category === "shipping") {
    if (event.country !== "DE" && event.country !== "AT") return { admitted: false }
    if (total < 5000 && event.shopper.tier !== "gold") return { admitted: false }
    effects.push({ type: "waive-shipping" })
  } else if (event.category === "bundle") {
    for (const line of event.lines) {
      if (line.quantity >= 3)
        effects.push({ type: "free-item", sku: line.sku, quantity: Math.floor(line.quantity / 3) })
    }
    if (effects.length === 0) return { admitted: false }
  } else if (event.category === "seasonal") {
    const date = event.day.slice(5)
    if (date > "01-06" && date < "11-25") return { admitted: false }
    effects.push({ type: "discount", cents: Math.round(total * 0.2) })
  } else {
    if (!event.shopper.enrolled) return { admitted: false }
    effects.push({ type: "discount", cents: Math.round((total * 15) / 100) })
  }
  return { admitted: true, effects }
}
