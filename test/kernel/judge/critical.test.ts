import { expect, it } from "vitest"
import { criticalTest } from "../../../src/kernel/judge/critical.ts"

it("holds an XML element critical whether or not it repeats", () => {
  const isCritical = criticalTest(["response.body.line[*].price"])
  const at = (...steps: Array<string | number>) =>
    isCritical({ path: ["response", "body", ...steps], nature: "changed", recorded: undefined, live: undefined })
  expect([at("line", 2, "price"), at("line", "price"), at("line", "note")]).toEqual([true, true, false])
})
