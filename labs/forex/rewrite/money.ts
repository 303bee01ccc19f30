/** Units of each currency for one US dollar. */
const PER_DOLLAR = {
  USD: 1,
  EUR: 0.8342,
  GBP: 0.7405,
  JPY: 112.69,
  CHF: 0.9745,
  CAD: 1.2571,
  AUD: 1.2803,
  SEK: 8.2,
  KWD: 0.3018,
  IDR: 13_565,
} as const

export type Currency = keyof typeof PER_DOLLAR

export const CURRENCIES = Object.keys(PER_DOLLAR) as ReadonlyArray<Currency>

const MINOR_UNITS: Partial<Record<Currency, number>> = { JPY: 0, IDR: 0, KWD: 3 }
const SPREAD = 0.0075

/** As Ruby rounds a Float: a half goes up even where scaling has left it just below one. */
const round = (value: number, places: number): number => {
  const scale = 10 ** places
  const scaled = Math.round(value * scale)
  return ((scaled + 0.5) / scale <= value ? scaled + 1 : scaled) / scale
}

export const midRate = (from: Currency, to: Currency): number => round(PER_DOLLAR[to] / PER_DOLLAR[from], 6)

export const quote = (from: Currency, to: Currency, amount: number): { rate: number; converted: number } => {
  const rate = from === to ? 1 : round(midRate(from, to) * (1 - SPREAD), 6)
  return { rate, converted: round(amount * rate, MINOR_UNITS[to] ?? 2) }
}
