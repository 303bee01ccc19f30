// The exact (Clopper-Pearson) one-sided bound on the rate of clean samples.

export const CONFIDENCE = 0.95
export const FIVE_NINES = 0.99999

/** ln C(n, k) as a sum over the shorter side, which keeps its precision where a difference of log-gammas loses it. */
const lnChoose = (n: number, k: number): number => {
  const shorter = Math.min(k, n - k)
  let sum = 0
  for (let i = 1; i <= shorter; i++) sum += Math.log((n - shorter + i) / i)
  return sum
}

/** Whether a failure rate of `rate` makes `failures` or fewer in `samples` no likelier than `risk`. */
const rulesOut = (rate: number, samples: number, failures: number, lnWays: number, risk: number): boolean => {
  if (failures >= samples * rate) return false
  // Below the mean the terms shrink from the last one down, so the sum can stop when they no longer count.
  let sum = 1
  for (let i = failures, term = 1; i > 0 && term > sum * Number.EPSILON; i--) {
    term *= (i / (samples - i + 1)) * ((1 - rate) / rate)
    sum += term
  }
  const lnLast = lnWays + failures * Math.log(rate) + (samples - failures) * Math.log1p(-rate)
  return lnLast + Math.log(sum) <= Math.log(risk)
}

/** With `confidence` (above one half), the true rate of clean samples is at least this. */
export const lowerBound = (clean: number, samples: number, confidence: number = CONFIDENCE): number => {
  if (clean === 0) return 0
  const failures = samples - clean
  const lnWays = lnChoose(samples, failures)
  let possible = 0
  let excluded = 1
  for (let step = 0; step < 64; step++) {
    const rate = (possible + excluded) / 2
    if (rulesOut(rate, samples, failures, lnWays, 1 - confidence)) excluded = rate
    else possible = rate
  }
  return 1 - excluded
}

/** How many more samples, all clean, bring the bound to `target` (below 1). Zero when it is there. */
export const cleanSamplesNeeded = (
  clean: number,
  samples: number,
  target: number = FIVE_NINES,
  confidence: number = CONFIDENCE,
): number => {
  const failures = samples - clean
  const isEnough = (more: number): boolean =>
    rulesOut(1 - target, samples + more, failures, lnChoose(samples + more, failures), 1 - confidence)
  if (isEnough(0)) return 0
  let tooFew = 0
  let enough = 1
  while (!isEnough(enough)) [tooFew, enough] = [enough, enough * 2]
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2)
    if (isEnough(middle)) enough = middle
    else tooFew = middle
  }
  return enough
}
