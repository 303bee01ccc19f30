import fs from "node:fs"
import { Effect, Redacted } from "effect"
import { expect, it } from "vitest"
import { packLines } from "../../../src/evidence/fixtures/segment.ts"
import { eraseSubject } from "../../../src/evidence/retention/erase.ts"
import { scanStore } from "../../../src/evidence/retention/scan.ts"
import { isTombstone } from "../../../src/kernel/model/fixture.ts"
import { answering } from "../../support/bundles.ts"
import { fixtureAt, freezeSet, numbered, readSet } from "../../support/fixture-sets.ts"
import { ANN, BOB, desk, PEOPLE } from "./desk.ts"

const erasedIn = async (at: ReturnType<typeof desk>) => (await at.run(readSet())).map(isTombstone)

it("erases a person from sets, recordings, quarantine, the vault and bundles, and no one else", async () => {
  const at = desk()
  await at.run(freezeSet([[fixtureAt("/leak", `{"email":"${ANN}"}`)]]))
  await at.run(scanStore)
  const recorded = await at.record()
  await at.leaveIncomplete()
  const bundle = await at.bundle(recorded)
  const token = await at.tokenOf(ANN)
  fs.mkdirSync(`${at.root}/.harness/advisory`, { recursive: true })
  fs.writeFileSync(`${at.root}/.harness/advisory/cached.json`, token)
  expect(at.holding(token).length).toBeGreaterThan(3)

  const erased = await at.erase(" Ann@Example.com ")
  expect(erased).toMatchObject({ fixtures: 3, vaultEntries: 2, bundles: [bundle], unsearched: [] })
  expect([...at.holding(token), ...at.holding(ANN)]).toEqual([])
  expect(await erasedIn(at)).toEqual([true, false, false])
  expect((await at.vault()).sort()).toEqual([PEOPLE[2]![0], PEOPLE[2]![0], PEOPLE[1]![0], PEOPLE[1]![0]])
  expect(JSON.stringify(await at.audit(bundle))).toMatch(/erased/i)
  expect(at.events).toContainEqual(
    expect.objectContaining({ action: "erase", fixtureSetHash: recorded.set.hash, count: 1 }),
  )
  expect(JSON.stringify([erased, at.events])).not.toMatch(/ann@/i)
  expect(await at.erase(ANN)).toMatchObject({ fixtures: 0, vaultEntries: 0, bundles: [], unsearched: [] })
})

it("erases by a value that masking leaves in the clear, but not by part of one", async () => {
  const at = desk()
  await at.record()
  expect((await at.erase("acct-100")).fixtures).toBe(0)
  expect(await at.erase("acct-1007")).toMatchObject({ fixtures: 1, vaultEntries: 1 })
  expect(await erasedIn(at)).toEqual([false, false, true])
})

it("erases from a bundle where only the candidate named the person", async () => {
  const at = desk()
  const bundle = await at.bundle(await at.record(), { candidate: answering(() => '{"owner":"acct-2002"}') })
  expect(await at.erase("acct-2002")).toMatchObject({ fixtures: 0, bundles: [bundle] })
  expect(at.holding("acct-2002")).toEqual([])
})

it("does not take a bundle's own counts for a short account number", async () => {
  const at = desk()
  const batch = numbered(1000, 2000)
  await at.bundle({ set: await at.run(freezeSet([batch])), batch })
  expect(await at.erase("1000")).toMatchObject({ fixtures: 0, bundles: [] })
  expect(await at.erase("2007")).toMatchObject({ fixtures: 1, bundles: [expect.any(String)] })
})

it("reaches the vault of a set that is not in the tree", async () => {
  const at = desk()
  await at.record()
  fs.rmSync(`${at.root}/fixtures`, { recursive: true })
  expect((await at.erase(ANN)).vaultEntries).toBe(1)
  expect(await at.vault()).not.toContain(PEOPLE[0]![0])
  expect(at.events).toMatchObject([{ action: "erase", count: 1 }])
})

it.each([
  [null, "no masking key"],
  ["another masking key", "another key"],
])("with the key %s, erases what it can and names the rest", async (key, problem) => {
  const at = desk()
  const recorded = await at.record()
  const bundle = await at.bundle(recorded)
  const elsewhere = desk({}, { root: at.root, key })
  const { fixtures, unsearched } = await elsewhere.erase(BOB.replace("bob", "eve"))
  expect(fixtures).toBe(0)
  expect(unsearched).toMatchObject([
    { place: expect.stringContaining(recorded.set.id), problem: expect.stringContaining(problem) },
    { place: bundle },
  ])
  expect((await elsewhere.erase("acct-1007")).fixtures).toBe(1)
})

it("needs no key for sets that hold no token", async () => {
  const at = desk({}, { key: null })
  await at.run(freezeSet([[fixtureAt("/accounts/acct-1007")]]))
  expect(await at.erase("acct-1007")).toMatchObject({ fixtures: 1, unsearched: [] })
})

it("names a vault that it cannot open, and erases there on a later run", async () => {
  const at = desk()
  await at.record()
  const key = `${at.root}/.harness/keys/mask.key`
  fs.renameSync(key, `${key}.away`)
  expect((await at.erase(ANN)).unsearched).toMatchObject([{ place: expect.stringContaining("the vault of rec-") }])
  fs.renameSync(`${key}.away`, key)
  expect(await at.erase("someone else")).toMatchObject({ vaultEntries: 1, unsearched: [] })
})

it("names a damaged segment and a running recording, and goes on to the rest", async () => {
  const at = desk()
  fs.writeFileSync(`${at.root}/fixtures/shop/items/${(await at.record()).set.id}/000000.ndjson.gz`, "junk")
  await at.record()
  const erased = await at.run(Effect.andThen(at.recording(PEOPLE, "listen"), eraseSubject(Redacted.make(ANN))))
  expect(erased.unsearched.map(({ problem }) => problem)).toEqual(["it is being recorded", "segment 0 cannot be read"])
  expect(await erasedIn(at)).toEqual([true, false, false])
})

it("drops a torn batch and a killed rewrite, which no search can read", async () => {
  const at = desk()
  const folder = `${at.root}/.harness/recordings/shop/items/${await at.leaveIncomplete([["/", {}]])}`
  const batch = await packLines([fixtureAt("/acct-3003").line])
  fs.appendFileSync(`${folder}/000000.ndjson.gz`, batch.subarray(0, -4))
  fs.writeFileSync(`${folder}/000001.ndjson.gz.1234.partial`, batch)
  expect(at.holding("acct-3003")).toHaveLength(2)
  await at.erase("acct-3003")
  expect(at.holding("acct-3003")).toEqual([])
})

it("never continues a recording that it has erased from", async () => {
  const at = desk()
  const first = await at.leaveIncomplete()
  await at.erase(ANN)
  expect(await at.leaveIncomplete()).not.toBe(first)
})

it("takes no step that the work-ledger has not logged, and finishes on the next run", async () => {
  for (let accepts = 0; accepts < 3; accepts++) {
    const at = desk()
    await at.bundle(await at.record())
    await at.record()
    const token = await at.tokenOf(ANN)
    const before = at.holding(token)
    at.workLedger.accepts = accepts
    await expect(at.erase(ANN)).rejects.toThrow("The work-ledger is unavailable")
    expect(at.holding(token).length < before.length).toBe(accepts > 0)
    at.workLedger.accepts = Infinity
    await at.erase(ANN)
    expect(at.holding(token)).toEqual([])
    expect(await at.vault()).not.toContain(PEOPLE[0]![0])
  }
})

it.each(["", " ", "42", "-/.@"])("refuses the subject %j", (subject) =>
  expect(desk().erase(subject)).rejects.toThrow("would match other people's fixtures"),
)
