import fs from "node:fs"
import path from "node:path"
import { expect, it } from "vitest"
import { Project } from "../support/project.ts"

// Each sample is a workspace as a release wrote it, with `local/` for `.harness/`. They are never written again.
const samples = path.join(import.meta.dirname, "samples")
const versions = fs.readdirSync(samples).filter((name) => /^v\d+$/.test(name))

it.each(versions)("opens every format of %s", async (version) => {
  const project = new Project(undefined, { HARNESS_MASK_KEY: "a-published-key-for-these-samples" })
  fs.cpSync(path.join(samples, version), project.root, { recursive: true })
  fs.renameSync(project.path("local"), project.path(".harness"))
  const [verdictId] = fs.readdirSync(project.path(".harness/bundles"))
  const bundle = `.harness/bundles/${verdictId}`
  const { verdict, counterexample, fixtureSetHash, ruleSetHash } = JSON.parse(project.read(`${bundle}/verdict.json`))

  expect(await project.ci("audit", bundle, "--key", "signer.pub")).toMatchObject({ code: 0, verdict })
  // The self-check passes only with the stored rule, and with the credential from the vault.
  const again = await project.run("verify", "shop", "orders", "--ci")
  expect(JSON.parse(again.stdout)).toMatchObject({
    verdict,
    counterexample,
    fixtureSetHash,
    ruleSetHash,
    selfCheckPassed: true,
  })
  await project.must("work-ledger", "export", "--out", "history.ndjson")
  expect(project.read("history.ndjson")).toContain(verdictId)
})
