import { Effect, Stream } from "effect"
import fs from "node:fs"
import path from "node:path"
import { gunzipSync } from "node:zlib"
import { expect, test } from "vitest"
import { bundleContents, describeBundle } from "../../../src/evidence/bundle/contents.ts"
import { eraseFromBundle, quarantineBundle } from "../../../src/evidence/bundle/erasure.ts"
import { explainFolder } from "../../../src/evidence/bundle/explanation.ts"
import { filesOf } from "../../../src/evidence/bundle/folder.ts"
import { readSeal } from "../../../src/evidence/bundle/seal.ts"
import { listBundles, locateBundle } from "../../../src/evidence/bundle/shelf.ts"
import { isTombstoneName, signTombstone, tombstoneName } from "../../../src/evidence/bundle/tombstone.ts"
import { generateSigningKey } from "../../../src/evidence/signing/key.ts"
import { signingKey } from "../../../src/evidence/signing/keyring.ts"
import { answering, begun, evidenceDesk, judged, priced } from "../../support/bundles.ts"
import { fixtureAt } from "../../support/fixture-sets.ts"

const TOKEN = "masked_email_abcdefghijklmnopqrst"
const personal = fixtureAt("/me", `{"email":"${TOKEN}"}`)
const theirs = { fixtureIds: new Set([personal.fixture.id]), reason: "erasure request" }

async function withPerson() {
  const desk = evidenceDesk()
  const candidate = answering((text) => text.replace(TOKEN, `${TOKEN}!`))
  const folder = await desk.bundle({ batches: [priced(2), [personal]], candidate })
  const [ref] = await desk.run(listBundles)
  return { ...desk, folder, ref: ref! }
}

const everyText = async (folder: string) =>
  (await filesOf(folder))
    .map((name) =>
      (name.endsWith(".gz") ? gunzipSync : (bytes: Buffer) => bytes)(fs.readFileSync(path.join(folder, name))),
    )
    .join("\n")

test("an erasure leaves nothing of the fixture, and the audit says that it can no longer tell", async () => {
  const { run, audit, folder, ref } = await withPerson()
  expect(await run(eraseFromBundle(ref, theirs))).toBe(true)
  const left = await everyText(folder)
  expect(left).not.toMatch(/masked_email|\/me\b/)
  expect(left).toContain("/items/1")
  expect(await audit(folder)).toMatchObject({
    result: "erased",
    problems: [expect.stringContaining("erasure request")],
  })
  expect(await run(eraseFromBundle(ref, theirs))).toBe(false)
  const { markdown, json } = await run(explainFolder(folder))
  expect(markdown).toMatch(/Data was erased[^]*DIVERGED/)
  expect(JSON.parse(json)).toMatchObject({ verdict: "DIVERGED", sampleSize: 3 })
})

test("the pages go even if the fixture agreed, since a shrunk scenario quotes its earlier steps", async () => {
  const { run, bundle } = evidenceDesk()
  const difference = { field: "response.status", nature: "changed" } as const
  const steps = [personal, ...priced(1)].map(({ fixture }) => fixture.request)
  const minimized = { shrunk: true, steps, difference, dropped: [], tries: 1 } as const
  const folder = await bundle({ batches: [[personal], priced(1)], report: { minimized } })
  await run(Effect.flatMap(listBundles, ([ref]) => eraseFromBundle(ref!, theirs)))
  expect(await everyText(folder)).not.toMatch(/\/me\b/)
})

test("expiry after an erasure removes the rest", async () => {
  const { run, audit, folder, ref } = await withPerson()
  await run(eraseFromBundle(ref, theirs))
  expect(await run(describeBundle(ref))).toMatchObject({ adapter: "shop", set: { count: 3 }, erased: false })
  await run(eraseFromBundle(ref, { fixtureIds: "all", reason: "retention" }))
  expect(await everyText(folder)).not.toContain("/items/")
  expect(await run(describeBundle(ref))).toMatchObject({ erased: true })
  expect((await audit(folder)).problems).toHaveLength(2)
})

test("an erasure that is killed after any step audits as erased, and the next one finishes it", async () => {
  const { run, audit, folder, ref } = await withPerson()
  const before = `${folder}-before`
  fs.cpSync(folder, before, { recursive: true })
  await run(eraseFromBundle(ref, theirs))
  const tombstone = fs.readdirSync(folder).find(isTombstoneName)!
  const { payload } = JSON.parse(fs.readFileSync(path.join(folder, tombstone), "utf8"))
  const { removed } = JSON.parse(atob(payload)).predicate
  for (let done = 0; done < removed.length; done++) {
    const location = `${folder}-${done}`
    fs.cpSync(before, location, { recursive: true })
    fs.cpSync(path.join(folder, tombstone), path.join(location, tombstone))
    for (const name of removed.slice(0, done)) fs.rmSync(path.join(location, name))
    expect((await audit(location)).result).toBe("erased")
    await run(eraseFromBundle({ ...ref, location }, theirs))
    expect(await everyText(location)).not.toContain("masked_email")
  }
})

test.each(["a stranger's", "another bundle's"])("%s tombstone does not excuse a missing file", async (whose) => {
  const { run, audit, folder, bundle } = await withPerson()
  const key = whose === "a stranger's" ? generateSigningKey() : await run(signingKey)
  const { envelopeHash } = await run(readSeal(whose === "a stranger's" ? folder : await bundle()))
  const forged = signTombstone(envelopeHash, { erasedAt: "2026-07-19", reason: "", removed: ["verdict.json"] }, key)
  fs.writeFileSync(path.join(folder, tombstoneName(forged)), forged)
  fs.rmSync(path.join(folder, "verdict.json"))
  expect((await audit(folder)).result).toBe("altered")
})

test.each(["verdict.json", "normalization-ledger.md"])("a real tombstone does not excuse a forged %s", async (name) => {
  const { run, audit, folder, ref } = await withPerson()
  await run(eraseFromBundle(ref, theirs))
  fs.writeFileSync(path.join(folder, name), "PARITY")
  expect(await audit(folder)).toMatchObject({ result: "altered", problems: [`${name} was altered.`] })
})

test("a search sees each fixture with its answers, and a planted file", async () => {
  const { run, folder, ref } = await withPerson()
  fs.writeFileSync(path.join(folder, "fixtures/planted.txt"), "planted")
  const contents = [...(await run(Stream.runCollect(bundleContents(ref))))]
  expect(contents).toContainEqual({ file: "fixtures/planted.txt", text: "planted" })
  const { answers } = contents.find((one) => "fixture" in one && one.fixture.id === personal.fixture.id) as never
  expect(answers).toMatchObject([personal.fixture.observed, { response: { body: { text: `{"email":"${TOKEN}!"}` } } }])
})

test("an interrupted run is searched, torn files too, and is dropped whole", async () => {
  const { run } = evidenceDesk()
  await run(begun(await judged({ batches: [[personal]] }), { resumeKey: "key" }))
  const [ref] = await run(listBundles)
  const torn = path.join(ref!.location, "open/fixtures/000000.recorded.ndjson.gz")
  fs.truncateSync(torn, fs.statSync(torn).size - 9)
  expect(JSON.stringify([...(await run(Stream.runCollect(bundleContents(ref!))))])).toContain(TOKEN)
  await run(eraseFromBundle(ref!, theirs))
  expect(await run(listBundles)).toEqual([])
})

test("a quarantined bundle is not explained, and an erasure still reaches it", async () => {
  const { run, folder, ref } = await withPerson()
  const location = await run(quarantineBundle(ref))
  expect(fs.existsSync(folder)).toBe(false)
  expect((await run(Effect.flip(locateBundle(ref.verdictId)))).message).toContain("quarantine")
  const [moved] = await run(listBundles)
  expect(moved).toMatchObject({ kind: "quarantined", location })
  expect(await run(eraseFromBundle(moved!, theirs))).toBe(true)
})
