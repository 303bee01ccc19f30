import Ajv from "ajv/dist/2020.js"
import fs from "node:fs"
import { expect, test } from "vitest"
import { REASONS } from "../../../src/kernel/model/reason.ts"
import { json } from "../../support/servers.ts"
import { shop } from "../../support/project.ts"

const schema = JSON.parse(fs.readFileSync("schema/verdict.schema.json", "utf8"))
const validate = new Ajv({ strictTypes: false }).compile(schema)

test("real verdicts of each kind satisfy the schema, in its order, and contradictions do not", async () => {
  const { record, verify, candidate } = await shop({ legacy: json({ totalCents: 4899 }) })
  const unverifiable = await verify()
  await record()
  const parity = await verify()
  candidate.behaviour = json({ totalCents: [null] })
  const diverged = await verify()
  const verdicts = [unverifiable, parity, diverged].map(({ code: _, ...verdict }) => verdict)
  expect(verdicts.map(({ verdict }) => verdict)).toEqual(["UNVERIFIABLE", "PARITY", "DIVERGED"])
  for (const verdict of verdicts) {
    expect(validate(verdict), JSON.stringify(validate.errors)).toBe(true)
    expect(Object.keys(verdict)).toEqual(Object.keys(schema.properties).filter((key) => key in verdict))
    for (const other of verdicts) expect(validate({ ...verdict, verdict: other.verdict })).toBe(other === verdict)
  }
})

test("the schema lists every reason", () => {
  expect(schema.properties.unverifiableReason.enum).toEqual([null, ...REASONS])
})
