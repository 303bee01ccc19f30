import { execFileSync, spawnSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { packFolder } from "../../../src/evidence/bundle/archive.ts"
import { evidenceDesk } from "../../support/bundles.ts"
import { fixtureAt } from "../../support/fixture-sets.ts"
import { scratchFolder } from "../../support/project.ts"
import { tool } from "../../support/tools.ts"

test("cosign verifies a bundle's files against its envelope, and refuses a changed one", async () => {
  const desk = evidenceDesk()
  const folder = await desk.bundle({ basis: { unit: "prix-été-€" } })
  const options = [
    "--key",
    desk.publicKey,
    "--signature",
    "attestation.dsse.json",
    "--type",
    "urn:parity-harness:bundle",
  ]
  const verify = (name: string) =>
    spawnSync(
      tool("cosign"),
      ["verify-blob-attestation", ...options, "--insecure-ignore-tlog", "--new-bundle-format=false", name],
      { cwd: folder, env: { HOME: desk.root }, encoding: "utf8" },
    )
  for (const name of ["verdict.json", "fixtures/000001.answers.ndjson.gz"]) {
    expect(verify(name)).toMatchObject({ status: 0, stderr: expect.stringContaining("Verified OK") })
  }
  fs.appendFileSync(path.join(folder, "verdict.json"), " ")
  expect(verify("verdict.json").status).not.toBe(0)
})

test("tar and zstd read an archive, and what they pack audits", async () => {
  const [desk, cwd] = [evidenceDesk(), scratchFolder()]
  const folder = await desk.bundle({ batches: [[fixtureAt("/large", `"${randomBytes(3e6).toString("hex")}"`)]] })
  await packFolder(folder, "root", path.join(cwd, "ours.tar.zst"))
  execFileSync("zstd", ["-qt", "ours.tar.zst"], { cwd })
  execFileSync("tar", ["--zstd", "-xf", "ours.tar.zst"], { cwd })
  expect(fs.statSync(path.join(cwd, "root/replay-recipe.sh")).mode & 0o100).toBe(0o100)
  execFileSync("tar", ["--zstd", "-cf", "nested.tar.zst", "root"], { cwd })
  execFileSync("tar", ["--zstd", "-cf", "flat.tar.zst", "-C", "root", "."], { cwd })
  for (const name of ["ours.tar.zst", "root", "nested.tar.zst", "flat.tar.zst"]) {
    expect(await desk.audit(path.join(cwd, name)), name).toMatchObject({ result: "holds" })
  }
})
