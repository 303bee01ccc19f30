import { plural } from "../../kernel/model/text.ts"

/** A measured rate. It is rounded down, so only all is 100%. */
export const percent = (fraction: number): string => {
  if (fraction >= 1) return "100%"
  const steps = fraction > 0.9999 ? 1e6 : 1e4
  // The nudge undoes binary rounding: 0.29 times 10,000 is just under 2,900.
  return `${Math.min(steps - 1, Math.floor(fraction * steps + 1e-7)) / (steps / 100)}%`
}

/** A threshold, with every digit that it was declared with. */
export const declaredPercent = (fraction: number): string => `${Number((fraction * 100).toPrecision(14))}%`

/** The basis that a figure carries. `time` is ISO 8601. */
export const measured = (samples: number, noun: string, time: string): string =>
  `(MEASURED, ${plural(samples, noun)}, ${time.slice(0, 10)})`
