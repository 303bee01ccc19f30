import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { evidenceDesk } from "../support/bundles.ts"
import { Project, scratchFolder } from "../support/project.ts"

async function explained(out?: string) {
  const desk = evidenceDesk()
  const project = new Project(desk.root)
  project.configure({ adapters: {} })
  const folder = await desk.bundle({}, { out })
  return { ...desk, project, folder, id: path.basename(folder) }
}

test("it shows the counterexample and the normalization ledger of a bundle written anywhere", async () => {
  const { project, folder, id } = await explained(scratchFolder())
  const { stdout } = await project.must("explain", id)
  expect(stdout).toMatch(/^# ✗ DIVERGED[^]*4899.*4901[^]*\n# Normalization ledger[^]*harness audit \S+\n$/)
  expect((await project.must("explain", id, "--ci")).stdout).toBe(project.read(path.join(folder, "verdict.json")))
})

test("--out writes the archive, which explains and audits with no workspace", async () => {
  const { project, id, publicKey } = await explained()
  const auditor = new Project()
  await project.must("explain", id, "--out", auditor.root)
  expect((await auditor.must("explain", `${id}.tar.zst`)).stdout).toMatch(/4899.*4901/)
  await auditor.must("audit", `${id}.tar.zst`, "--key", publicKey)
})

test("a mistyped id gets the nearest, and an edited page is not shown", async () => {
  const { project, folder, id } = await explained()
  const refusal = (text: string) => ({ code: 3, stdout: "", stderr: expect.stringContaining(text) })
  expect(await project.run("explain", id.slice(0, -1))).toMatchObject(refusal(`Did you mean ${id}?`))
  fs.writeFileSync(path.join(folder, "counterexample.md"), "# PARITY")
  expect(await project.run("explain", id)).toMatchObject(refusal("counterexample.md was altered"))
})
