import fs from "node:fs"
import { expect, test } from "vitest"
import { Project } from "../../support/project.ts"

const UNIT = ["rules", "limit"]
const logic = (admits: string, cents = "100") =>
  `export default (event: { n: number }) => (${admits} ? { admitted: true, effects: [{ cents: ${cents} }] } : { admitted: false })`

async function workspace(old: string, declaredScope: string[] = []) {
  const project = new Project()
  const sides = { legacy: { decide: "old.ts" }, candidate: { decide: "new.ts", sources: ["new.ts"] } }
  project.configure({ adapters: { rules: { ...sides, units: { limit: { declaredScope } } } } })
  project.write("old.ts", old)
  project.write("corpus.ndjson", [1, 2, 3].map((n) => `{"id":"event ${n}","n":${n}}\n`).join(""))
  await project.must("mask", "approve", ...UNIT, "--by", "test", "--reason", "made-up data")
  const recorded = await project.run("record", ...UNIT, "--from", "corpus.ndjson")
  const verify = (next: string) => (project.write("new.ts", next), project.ci("verify", ...UNIT))
  return { project, recorded, verify }
}

test("only a declared flip passes, and the audit and the gate agree", async () => {
  const { project, verify } = await workspace(logic("event.n > 1"), ["event 1"])
  expect(await verify(logic("event.n > 2"))).toMatchObject({
    code: 1,
    counterexample: { field: "response.body.admitted" },
  })
  expect(await verify(logic("event.n > 1", "101"))).toMatchObject({
    code: 1,
    counterexample: { field: "response.body.effects[0].cents", legacy: 100, candidate: 101 },
  })
  expect(await verify(logic("event.n > 1 || JSON.parse('{')"))).toMatchObject({
    code: 2,
    unverifiableReason: "CANDIDATE_UNREACHABLE",
  })
  const verdict = await verify(logic("(console.log(event), true)"))
  expect(verdict).toMatchObject({ code: 0, verdict: "PARITY", sampleSize: 3 })
  expect(project.read(`${verdict.evidenceBundle}/normalization-ledger.md`)).toContain("event 1")
  await project.must("audit", verdict.evidenceBundle)
  await project.must("promote", ...UNIT)
})

test("old logic that reads the clock fails the self-check until that is confessed", async () => {
  const { project, verify } = await workspace(logic("new Date().getFullYear() > 2000"))
  expect(await verify(logic("true"))).toMatchObject({ code: 4, unverifiableReason: "SELF_CHECK_FAILED" })
  await project.must(
    "normalize",
    "add",
    "response.body.impure",
    "--adapter",
    "rules",
    "--kind",
    "ignore",
    "--reason",
    "harmless",
  )
  expect(await verify(logic("true"))).toMatchObject({ code: 0 })
})

test("old logic that throws on one event records nothing", async () => {
  const { recorded } = await workspace(logic("event.n > 1 || JSON.parse('{')"))
  expect(recorded).toMatchObject({ code: 2 })
})

test("the committed promotions fixtures verify without any key", async () => {
  const project = new Project()
  for (const folder of ["labs/promotions", "fixtures/promotions"])
    fs.cpSync(folder, project.path(folder), { recursive: true })
  project.write(
    "harness.config.ts",
    'import promotions from "./labs/promotions/adapter.ts"\nexport default { adapters: { promotions } }',
  )
  expect(await project.ci("verify", "promotions", "eligibility")).toMatchObject({
    code: 0,
    verdict: "PARITY",
    sampleSize: 125,
  })
})
