import { expect, it } from "vitest"
import { memoryTap } from "../../../src/adapters/effects/memory.ts"
import { answer, ask, rig } from "../../support/rig.ts"
import { QUICK } from "./watching.ts"

it.each([
  [["JOB /nightly"], "SCOPE_DARK"],
  [["GET /totals", "JOB /nightly"], "SCOPE_DARK"],
  [["JOB /nightly", "GET /totals", "JOB /nightly"], "PARITY"],
])("a job that no tap saw do anything, in %j, is %s", async (lines, outcome) => {
  const target = { jobs: { nightly: ["true"] }, effects: { bus: { kind: "custom", tap: memoryTap(), ...QUICK } } }
  const shop = rig({ legacy: () => answer({}), unit: { mutations: true, jobs: ["nightly"] }, target })
  await shop.recordFrom(lines.map((line) => ({ request: ask(line) })))
  expect(await shop.outcome()).toBe(outcome)
})
