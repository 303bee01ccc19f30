/** A shopper asks for a promotion on a basket. Amounts are in cents. */
export interface PromotionEvent {
  readonly id: string
  readonly category: "welcome" | "loyalty" | "coupon" | "shipping" | "bundle" | "seasonal" | "student"
  /** The day of the order. The logic never reads the clock. */
  readonly day: string
  readonly country: string
  readonly shopper: { readonly orders: number; readonly tier: "none" | "silver" | "gold"; readonly enrolled?: boolean }
  readonly lines: ReadonlyArray<{ readonly sku: string; readonly quantity: number; readonly cents: number }>
  readonly code?: string
}

export type Eligibility =
  | { readonly admitted: true; readonly effects: ReadonlyArray<object> }
  | { readonly admitted: false; readonly reason?: string }
