import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { eraseFromBundle } from "../../src/evidence/bundle/erasure.ts"
import { evidenceDesk } from "../support/bundles.ts"
import { Project } from "../support/project.ts"

test("with --key it needs no workspace, and runs none that it finds", async () => {
  const [desk, other] = [evidenceDesk(), evidenceDesk()]
  const [folder] = [await desk.bundle(), await other.bundle()]
  const auditor = new Project()
  auditor.write("harness.config.ts", 'throw new Error("loaded")')
  const audit = await auditor.ci("audit", folder, "--key", other.publicKey, "--key", desk.publicKey)
  expect(audit).toMatchObject({ code: 0, result: "holds", verdict: "DIVERGED", sampleSize: 3, problems: [] })
  expect(fs.readdirSync(auditor.root)).toEqual(["harness.config.ts"])
})

test("a configuration that was planted in the bundle is reported, never run", async () => {
  const inside = new Project(await evidenceDesk().bundle())
  inside.write("harness.config.ts", 'throw new Error("loaded")')
  expect(await inside.ci("audit", ".")).toMatchObject({ code: 1, problems: ["harness.config.ts was added."] })
  await inside.must("explain", ".")
})

test("in a workspace it takes a verdict's id and trusts the workspace's key", async () => {
  const desk = evidenceDesk()
  const project = new Project(desk.root)
  project.configure({ adapters: {} })
  const { stdout } = await project.must("audit", path.basename(await desk.bundle()))
  expect(stdout).toMatch(/^✓ The bundle holds.\n.*13 files unchanged.*\n.*shop\/items is DIVERGED again, from 3 stored/)
})

test("an unknown signer and an erasure exit 2, and an alteration exits 1", async () => {
  const [desk, auditor] = [evidenceDesk(), new Project()]
  const location = await desk.bundle()
  const audit = () => auditor.run("audit", location, "--key", desk.publicKey)
  expect(await auditor.ci("audit", location)).toMatchObject({ code: 2, result: "unknown-signer", verdict: null })
  await desk.run(
    eraseFromBundle({ verdictId: "", location, kind: "folder" }, { fixtureIds: "all", reason: "retention" }),
  )
  expect(await audit()).toMatchObject({ code: 2, stdout: expect.stringContaining("no longer reproduce the verdict") })
  fs.writeFileSync(path.join(location, "new\n✓ holds"), "")
  expect(await audit()).toMatchObject({ code: 1, stdout: expect.stringContaining("new\\n✓ holds was added.") })
})
