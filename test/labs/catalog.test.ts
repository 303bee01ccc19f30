import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { cloneOf } from "../support/labs.ts"

it("json-server agrees with every committed fixture, and so does the rewrite on browse", async () => {
  const verdict = await cloneOf("catalog").ci("verify", "catalog", "browse")
  expect(verdict).toMatchObject({ code: 0, verdict: "PARITY", parityRate: 1, selfCheckPassed: true })
  expect(verdict.sampleSize).toBeGreaterThanOrEqual(100)
})

it("the rewrite diverges on sort, until the fault that its README names is mended", async () => {
  const project = cloneOf("catalog")
  expect(await project.ci("verify", "catalog", "sort")).toMatchObject({
    code: 1,
    selfCheckPassed: true,
    counterexample: { field: "response.body[0].title" },
  })
  const file = "labs/catalog/rewrite/query.ts"
  project.write(file, project.read(file).replace('a.localeCompare(b, "en")', "Number(a > b) - Number(a < b)"))
  expect(await project.ci("verify", "catalog", "sort")).toMatchObject({ verdict: "PARITY", parityRate: 1 })
})

it("the demo shows one unit at PARITY and one DIVERGED", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["scripts/demo.mjs"])
  expect(stdout).toMatch(/Recorded 100 fixtures[^]*✓ catalog\/browse — PARITY[^]*✗ catalog\/sort — DIVERGED/)
  expect(stdout).toContain('"eBike charger" → "Zinc bucket"')
})
