import { FastCheck } from "effect"
import { expect, test } from "vitest"
import { cleanSamplesNeeded, FIVE_NINES, lowerBound } from "../../../src/kernel/judge/confidence.ts"

// Expected values are SciPy's: beta.ppf(0.05, clean, samples - clean + 1), and the least n with binom.cdf <= 0.05.

test.each([
  [10, 10, 0.7411344491069477],
  [9, 10, 0.6058366975634952],
  [1, 10, 0.005116196891823701],
  [95, 100, 0.8977466223567255],
  [997, 1000, 0.9922647552815206],
  [500_000, 1_000_000, 0.4991770739494771],
  [999_990, 1_000_000, 0.9999830378398117],
  [99_999_000, 100_000_000, 0.9999894639716025],
  [0, 10, 0],
  [0, 0, 0],
])("%i clean of %i bound the rate at %f", (clean, samples, bound) => {
  expect(lowerBound(clean, samples)).toBeCloseTo(bound, 10)
})

test("more confidence gives a lower bound", () => {
  expect(lowerBound(95, 100, 0.99)).toBeCloseTo(0.8741482693023214, 10)
})

test.each([
  [0, 0, 299_572],
  [1000, 1000, 298_572],
  [299_572, 299_572, 0],
  [99, 100, 474_285],
  [0, 2, 629_576],
  [990, 1000, 1_695_219],
])("%i clean of %i need %i more for five nines", (clean, samples, more) => {
  expect(cleanSamplesNeeded(clean, samples)).toBe(more)
})

test("the samples needed are the fewest that reach the target", () => {
  FastCheck.assert(
    FastCheck.property(FastCheck.nat(200_000), FastCheck.nat(300), (clean, failures) => {
      const enough = clean + cleanSamplesNeeded(clean, clean + failures)
      expect(lowerBound(enough, enough + failures)).toBeGreaterThanOrEqual(FIVE_NINES)
      expect(lowerBound(enough - 1, enough - 1 + failures)).toBeLessThanOrEqual(FIVE_NINES)
    }),
    { seed: 7, numRuns: 50 },
  )
})
