import { expect, it } from "vitest"
import { cloneOf } from "../support/labs.ts"

it("Ruby 2.4 agrees with every committed fixture, and so does the rewrite", async () => {
  const project = cloneOf("forex")
  const verdict = await project.ci("verify", "forex", "rates")
  expect(verdict).toMatchObject({ code: 0, verdict: "PARITY", parityRate: 1, selfCheckPassed: true })
  expect(verdict.sampleSize).toBeGreaterThanOrEqual(100)
  expect(project.read(".harness/labs/forex/boot.log")).toContain("ruby 2.4.5")
})

it("the rules for its noise do not hide a wrong spread", async () => {
  const project = cloneOf("forex")
  const file = "labs/forex/rewrite/money.ts"
  project.write(file, project.read(file).replace("0.0075", "0.00751"))
  const { verdict, counterexample } = await project.ci("verify", "forex", "rates")
  expect([verdict, counterexample.field]).toEqual(["DIVERGED", "response.body.rate"])
})

it("a wrong hash stops both the boot and the build", async () => {
  const project = cloneOf("forex")
  const lock = "labs/forex/ruby.lock"
  project.write(lock, project.read(lock).replace(/^(ruby=.*sha256=)\w{64}/m, `$1${"0".repeat(64)}`))
  const failure = { code: 2, status: "FAILED", unverifiableReason: "LAB_BOOT_FAILED" }
  expect(await project.ci("lab", "up", "forex")).toMatchObject({
    ...failure,
    detail: expect.stringMatching(/ruby.lock pins the hash 0{64}, but the package is ruby=2.4.5/),
  })
  expect(await project.ci("lab", "build", "forex")).toMatchObject({
    ...failure,
    detail: expect.stringMatching(/has another hash.*ruby =2.4.5/),
  })
})

it("a lab that is not built names the command that builds it, and downloads nothing", async () => {
  const project = cloneOf("forex")
  project.env.XDG_CACHE_HOME = project.path("cache")
  expect(await project.ci("lab", "up", "forex")).toMatchObject({ code: 2, remedy: "Run `harness lab build forex`." })
  expect(() => project.read("cache")).toThrow("ENOENT")
})
