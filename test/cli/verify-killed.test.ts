import fs from "node:fs"
import { gunzipSync } from "node:zlib"
import { expect, it, vi } from "vitest"
import { lasting } from "../support/executable.ts"
import { shop } from "../support/project.ts"
import { json } from "../support/servers.ts"

const VERIFY = ["verify", "shop", "items", "--ci"]
const CONTINUED = /Continuing a stopped run after \d of/

it("continues a killed verify only for the same set, rules, configuration and candidate, and never a finished one", async () => {
  // Large bodies close a segment early, so that few requests make two or three.
  const answer = ({ path }) => json({ path, at: "2026-01-01T00:00:00Z", text: "lorem ipsum ".repeat(20_000) })
  const { project, candidate, rule } = await shop({ legacy: answer })
  const paths = Array.from({ length: 36 }, (_, n) => `/items/${n}`)
  project.write("traffic.sh", paths.map((path) => `curl http://localhost${path}\n`).join(""))
  const record = () => project.ci("record", "shop", "items", "--from", "traffic.sh")
  const { fixtureSetId: older } = await record()
  await record()
  await rule("response.body.at", "timestamp")

  const staging = project.path(".harness/staging")
  const killVerify = async () => {
    for (const left of [staging, project.path(".harness/bundles")]) fs.rmSync(left, { recursive: true, force: true })
    candidate.seen.length = 0
    candidate.behaviour = (seen) => (seen.path === paths.at(-1) ? undefined : answer(seen))
    const killed = project.start(VERIFY)
    const stored = () =>
      fs.readFileSync(`${staging}/${fs.readdirSync(staging)[0]}/open/fixtures/000000.answers.ndjson.gz`)
    await vi.waitFor(() => gunzipSync(stored()), { timeout: 30_000 })
    await expect.poll(() => candidate.seen.length).toBe(paths.length)
    killed.child.kill("SIGKILL")
    expect(await killed.done).toMatchObject({ code: "SIGKILL", stdout: "" })
    expect(fs.readdirSync(project.path(".harness/bundles"))).toEqual([])
    candidate.behaviour = answer
  }
  const verify = async (...flags) => {
    candidate.seen.length = 0
    const { stdout, stderr } = await project.must(...VERIFY, ...flags)
    return { stdout, continued: CONTINUED.test(stderr), askedAll: candidate.seen.length === paths.length }
  }
  const whileEdited = async (file, edit) => {
    const before = project.read(file)
    project.write(file, edit(before))
    return verify().finally(() => project.write(file, before))
  }
  const afresh = { continued: false, askedAll: true }

  await killVerify()
  expect(await verify("--fixtures", older)).toMatchObject(afresh)
  expect(await verify("--rules", "0")).toMatchObject(afresh)
  expect(
    await whileEdited("harness.config.ts", (text) => text.replace('"url"', '"concurrency": 4, "url"')),
  ).toMatchObject(afresh)
  const continued = await verify()
  expect(continued).toMatchObject({ continued: true, askedAll: false })
  await project.must("audit", JSON.parse(continued.stdout).evidenceBundle)
  const again = await verify()
  expect(again).toMatchObject(afresh)
  expect(lasting(continued.stdout)).toBe(lasting(again.stdout))

  await killVerify()
  expect(await whileEdited("rewrite/main.js", (text) => `${text}// two\n`)).toMatchObject(afresh)
  // The edit is undone, but the killed run may have met it.
  expect(await verify()).toMatchObject(afresh)
})
