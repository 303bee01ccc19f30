import { expect, it } from "vitest"
import { soak } from "../../scripts/soak/rounds.ts"

it("survives a seeded round of kills in each command", async () => {
  const { kills, failures } = await soak(5, 1)
  expect(failures).toEqual([])
  expect(Object.values(kills).reduce((sum, own) => sum + own)).toBeGreaterThanOrEqual(5)
}, 300_000)
