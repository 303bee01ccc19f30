import { Effect } from "effect"
import fs from "node:fs"
import path from "node:path"
import { describe, expect, test } from "vitest"
import { auditBundle } from "../../../src/evidence/bundle/audit.ts"
import { filesOf } from "../../../src/evidence/bundle/folder.ts"
import { sealArchive } from "../../../src/evidence/bundle/seal.ts"
import { signSelfCheck } from "../../../src/evidence/bundle/self-checks.ts"
import { generateSigningKey } from "../../../src/evidence/signing/key.ts"
import { signingKey } from "../../../src/evidence/signing/keyring.ts"
import { attest } from "../../../src/evidence/signing/statement.ts"
import { answering, evidenceDesk, judged, priced, type Run, written } from "../../support/bundles.ts"
import { scratchFolder } from "../../support/project.ts"

test.each([
  ["PARITY", answering()],
  ["DIVERGED", answering((text) => text.replace("4899", "48990000000000000000001"))],
  ["UNVERIFIABLE", () => ({ failure: "unreachable" as const, detail: "refused" })],
])("%s is derived again", async (verdict, candidate) => {
  const desk = evidenceDesk()
  const rules = [{ field: "response.body.at", kind: "timestamp" as const }]
  expect(await desk.audit(await desk.bundle({ candidate, rules }))).toMatchObject({
    result: "holds",
    derived: { verdict },
  })
})

test("a flipped byte anywhere is an alteration", async () => {
  const desk = evidenceDesk()
  const folder = await desk.bundle({ batches: [priced(1)] })
  const keys = [await desk.run(signingKey)]
  for (const name of await filesOf(folder)) {
    const file = path.join(folder, name)
    const original = fs.readFileSync(file)
    // A hash covers the other files whole. Only the envelope has parts that are checked in different ways.
    const places = name.endsWith(".dsse.json")
      ? [...original.keys()].filter((at) => at % 40 === 0 || at > original.length - 230)
      : [0, original.length - 1]
    for (const at of places) {
      fs.writeFileSync(file, original.with(at, original[at]! ^ 1))
      expect((await Effect.runPromise(auditBundle(folder, keys))).result, `${name} at ${at}`).toBe("altered")
    }
    fs.writeFileSync(file, original)
  }
  expect((await desk.audit(folder)).result).toBe("holds")
})

test.each<[string, (at: (name: string) => string) => void]>([
  ["notes.txt was added.", (at) => fs.writeFileSync(at("notes.txt"), "")],
  ["diffs/.more was added.", (at) => fs.mkdirSync(at("diffs/.more"))],
  ["link is a link or a device, not a file.", (at) => fs.symlinkSync("/", at("link"))],
  ["diffs/index.md is missing.", (at) => fs.rmSync(at("diffs/index.md"))],
  ["attestation.dsse.json is missing.", (at) => fs.rmSync(at("attestation.dsse.json"))],
  [
    "verdict.json is a link or a device, not a file.",
    (at) => {
      fs.renameSync(at("verdict.json"), at("../moved"))
      fs.symlinkSync("../moved", at("verdict.json"))
    },
  ],
])("%s", async (problem, alter) => {
  const desk = evidenceDesk()
  const folder = await desk.bundle()
  alter((name) => path.join(folder, name))
  expect(await desk.audit(folder)).toMatchObject({ result: "altered", problems: expect.arrayContaining([problem]) })
})

test("a stranger's bundle cannot be told, and gives no verdict", async () => {
  const audit = await evidenceDesk().audit(await evidenceDesk().bundle())
  expect([audit.result, audit.derived]).toEqual(["unknown-signer", undefined])
})

describe("a trusted signature does not excuse", () => {
  const withBasis = (run: Run, change: object): Run => ({
    ...run,
    report: { ...run.report, basis: { ...run.report.basis, ...change } },
  })

  test.each<[string, (run: Run) => Run | Promise<Run>, RegExp]>([
    [
      "another verdict",
      (run) => ({ ...run, report: { ...run.report, verdict: { ...run.report.verdict, verdict: "PARITY" } } }),
      /They give "verdict": "DIVERGED"/,
    ],
    ["a missing segment", (run) => ({ ...run, steps: run.steps.slice(1) }), /not all of them were judged/],
    [
      "a segment of another set",
      async (run) => ({ ...run, steps: (await judged({ batches: [priced(2, 7), priced(1, 2)] })).steps }),
      /000000.recorded.* is not a segment of the cited fixture set/,
    ],
    [
      "a rule that the hash does not cover",
      async (run) => {
        const { ruleSet } = (await judged({ rules: [{ field: "response.body.none", kind: "ignore" }] })).report.basis
        return withBasis(run, { ruleSet: { ...ruleSet, hash: run.report.basis.ruleSet.hash } })
      },
      /not those of the cited rule-set hash/,
    ],
    [
      "an edited manifest",
      (run) => withBasis(run, { set: { ...run.report.basis.set, labVersion: "other" } }),
      /does not match its hash/,
    ],
  ])("%s", async (_, forge, problem) => {
    const desk = evidenceDesk()
    const audit = await desk.audit(await desk.run(written(await forge(await judged()))))
    expect([audit.result, audit.problems.join("\n")]).toEqual(["derives-differently", expect.stringMatching(problem)])
  })
})

test.each([
  ["holds", {}, "own"],
  ["derives-differently", { ruleSetHash: "sha256:00" }, "own"],
  ["unknown-signer", {}, "stranger"],
])("a cited self-check: %s", async (result, change, signer) => {
  const desk = evidenceDesk()
  const { set, ruleSet } = (await judged()).report.basis
  const claim = { adapter: "shop", unit: "items", fixtureSetHash: set!.hash, ruleSetHash: ruleSet.hash, ...change }
  const checkedAt = "2026-07-17T10:00:00.000Z"
  const envelope = signSelfCheck(claim, checkedAt, signer === "own" ? await desk.run(signingKey) : generateSigningKey())
  expect((await desk.audit(await desk.bundle({ basis: { citedSelfCheck: { checkedAt, envelope } } }))).result).toBe(
    result,
  )
})

test("a signed archive holds until one of its files changes", async () => {
  const [desk, folder] = [evidenceDesk(), scratchFolder()]
  fs.mkdirSync(path.join(folder, "sets/one"), { recursive: true })
  fs.writeFileSync(path.join(folder, "sets/one/manifest.json"), "{}")
  await desk.run(sealArchive(folder, { adapter: "shop" }))
  expect(await desk.audit(folder)).toMatchObject({ result: "holds", files: 1 })
  fs.appendFileSync(path.join(folder, "sets/one/manifest.json"), " ")
  expect((await desk.audit(folder)).result).toBe("altered")
})

test("a newer format is refused with advice", async () => {
  const desk = evidenceDesk()
  const folder = await desk.bundle()
  const envelope = attest("bundle", { subjects: new Map(), predicate: { version: 2 } }, await desk.run(signingKey))
  fs.writeFileSync(path.join(folder, "attestation.dsse.json"), envelope)
  await expect(desk.audit(folder)).rejects.toThrow(/format version 2[^]*Upgrade/)
})

test.each([
  ["absent", /nothing at .*absent/],
  [".", /is not a bundle/],
  ["notes.txt", /is not a bundle/],
])("%s is bad input, not a finding", async (name, problem) => {
  const desk = evidenceDesk()
  fs.writeFileSync(path.join(desk.root, "notes.txt"), "notes")
  await expect(desk.audit(path.join(desk.root, name))).rejects.toThrow(problem)
})
