import { afterEach, expect, it, vi } from "vitest"
import { inBatches } from "../../../src/kernel/replay/batches.ts"

afterEach(() => void vi.useRealTimers())

it("hands on every item once and in order, without waiting for more to come", () => {
  vi.useFakeTimers()
  const seen: number[] = []
  const batches = inBatches<number>((item) => seen.push(item), 10)
  const items = [...Array(1001).keys()]
  for (const item of items) batches.add(item, 0)
  expect(items.length - seen.length).toBeLessThan(100)
  vi.advanceTimersByTime(100)
  expect(seen).toEqual(items)
  expect(vi.getTimerCount()).toBe(0)
})

it("holds no large item back", () => {
  const seen: string[] = []
  const batches = inBatches<string>((item) => seen.push(item))
  batches.add("small", 10)
  batches.add("large", 1_000_000)
  expect(seen).toEqual(["small", "large"])
})
