import { execFile } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { ANN, CARD, filesHolding } from "../evidence/retention/desk.ts"
import { packLines } from "../../src/evidence/fixtures/segment.ts"
import { fixtureAt } from "../support/fixture-sets.ts"
import { scratchFolder, shop } from "../support/project.ts"
import { json } from "../support/servers.ts"

const accounts = (seen) => json({ email: seen.path.endsWith("1007") ? ANN : "bob@example.com" })

async function recorded(config = {}) {
  const made = await shop({ legacy: accounts, config })
  await made.record((send) => Promise.all(["acct-1007", "acct-2002"].map((id) => send({ path: `/accounts/${id}` }))))
  const [set] = (await made.project.ci("fixtures", "list")).sets
  return { ...made, set }
}

it("erases a person without showing the value, after which nothing is PARITY", async () => {
  const { project, verify } = await recorded()
  const { evidenceBundle } = await verify()
  expect((await project.must("fixtures", "scan")).stdout).toContain("No unmasked data in 1 set and 1 bundle")

  const otherKey = { HARNESS_MASK_KEY: "some other masking key" }
  const runs = [
    await project.run("fixtures", "erase", ANN),
    await project.start(["fixtures", "erase", "--subject", ANN], otherKey).done,
    await project.run("fixtures", "erase", "--subject", ANN),
  ]
  expect(runs.map(({ code }) => code)).toEqual([3, 2, 0])
  expect(runs[1].stdout).toContain("it was masked with another key")
  expect(runs[2].stdout).toContain("Erased 1 fixture")
  expect(JSON.stringify(runs)).not.toContain(ANN)
  expect([...filesHolding(project.root, ANN), ...filesHolding(project.root, "acct-1007")]).toEqual([])
  expect((await project.run("audit", evidenceBundle)).code).toBe(2)
  expect(await verify()).toMatchObject({ code: 2, unverifiableReason: "FIXTURE_ERASED" })
})

it("archives, lists and expires a set", async () => {
  const { project, set } = await recorded({ retention: { PII: 1e-9 } })
  await project.must("audit", (await project.ci("fixtures", "archive", "shop", "--out", "kept")).archive)
  expect((await project.must("fixtures", "expire")).stdout).toContain(`shop/items ${set.id}: 2 fixtures, PII`)
  expect((await project.must("fixtures", "list")).stdout).toMatch(/shop\/items +\| fs-\w+ \| expired, newest \| 2 /)
})

it("fails the scan on a planted value, and purges the set once its id is typed back", async () => {
  const { project, set } = await recorded()
  fs.appendFileSync(`${set.location}/000000.ndjson.gz`, await packLines([fixtureAt("/", `{"note":"${CARD}"}`).line]))
  const { code, stdout } = await project.run("fixtures", "scan")
  expect([code, stdout.includes(CARD)]).toEqual([1, false])
  expect(stdout).toMatch(/000000.ndjson.gz fx-\w+ response.body.note: card/)
  expect((await project.run("fixtures", "purge")).code).toBe(3)
  await project.must("fixtures", "purge", "--confirm", set.id)
  expect(filesHolding(project.root, CARD)).toEqual([])
})

it("names the install step when the configuration has a bucket and the SDK is missing", async () => {
  const installed = scratchFolder()
  fs.cpSync(path.dirname(process.env.HARNESS_BIN!), installed, { recursive: true })
  fs.writeFileSync(`${installed}/package.json`, '{ "type": "module" }')
  fs.mkdirSync(`${installed}/node_modules`)
  fs.symlinkSync(path.resolve("node_modules/jiti"), `${installed}/node_modules/jiti`)
  const { project, legacy } = await shop({ legacy: {} })
  project.configure({ adapters: {}, store: { s3: { bucket: "evidence", endpoint: legacy.url } } })
  const listing = promisify(execFile)(process.execPath, [`${installed}/harness.js`, "fixtures", "list"], {
    cwd: project.root,
  })
  await expect(listing).rejects.toMatchObject({
    code: 3,
    stderr: expect.stringContaining("npm install @aws-sdk/client-s3"),
  })
})
