import fs from "node:fs"
import { Effect } from "effect"
import { expect, it } from "vitest"
import { unpackArchive } from "../../../src/evidence/bundle/archive.ts"
import { attestSelfCheck } from "../../../src/evidence/bundle/self-checks.ts"
import { archiveAdapter } from "../../../src/evidence/retention/archive.ts"
import { purgeSet } from "../../../src/evidence/retention/purge.ts"
import { readSet } from "../../support/fixture-sets.ts"
import { scratchFolder } from "../../support/project.ts"
import { ANN, desk, filesHolding } from "./desk.ts"

const unpacked = (archive: string) => unpackArchive(fs.createReadStream(archive), scratchFolder())

it("packs an adapter so that it audits, and serves as a workspace's fixtures again", async () => {
  const at = desk()
  await at.run(purgeSet((await at.record()).set.id))
  const { set } = await at.record()
  await at.leaveIncomplete()
  fs.writeFileSync(`${at.root}/fixtures/shop/sign-offs.jsonl`, "signed off\n")
  fs.writeFileSync(`${at.root}/fixtures/shop/capture.jsonl`, ANN)
  const claim = { adapter: "shop", unit: "items", fixtureSetHash: set.hash, ruleSetHash: set.hash }
  await at.run(attestSelfCheck(claim))
  at.workLedger.verdicts = [{ verdictId: "new" }, { verdictId: "old" }]
  const { archive, sets } = await at.run(archiveAdapter("shop", { version: "4.2" }))

  expect(sets.map(({ state }) => state)).toEqual(["frozen", "purged"])
  expect(at.events.at(-1)).toMatchObject({ action: "archive", fixtureSetHash: set.hash })
  expect(await at.audit(archive)).toMatchObject({ result: "holds" })
  const root = await unpacked(archive)
  const json = (name: string) => JSON.parse(fs.readFileSync(`${root}/${name}`, "utf8"))
  expect(json("verdicts.json").verdicts).toEqual([{ verdictId: "old" }, { verdictId: "new" }])
  expect(json("lab-manifest.json").version).toBe("4.2")
  expect(fs.readdirSync(`${root}/fixtures/shop`)).toEqual([
    "items",
    expect.stringMatching(/^self-check-/),
    "sign-offs.jsonl",
  ])
  expect(await desk({}, { root }).run(readSet())).toEqual(await at.run(readSet()))
})

it("signs no damaged set, and no empty archive", async () => {
  const at = desk()
  const refusal = async () => (await at.run(Effect.flip(archiveAdapter("shop", {}))))._tag
  expect(await refusal()).toBe("NoFixtures")
  fs.appendFileSync(`${at.root}/fixtures/shop/items/${(await at.record()).set.id}/000000.ndjson.gz`, "x")
  expect(await refusal()).toBe("FixtureCorrupt")
  expect(fs.existsSync(`${at.root}/.harness/archives`)).toBe(false)
})

it("is reached by an erasure, and then audits as erased", async () => {
  const at = desk()
  await at.record()
  const { archive } = await at.run(archiveAdapter("shop", {}))
  const token = await at.tokenOf(ANN)
  expect(filesHolding(await unpacked(archive), token)).toHaveLength(1)
  expect(await at.erase(ANN)).toMatchObject({ bundles: [archive], unsearched: [] })
  expect(filesHolding(await unpacked(archive), token)).toEqual([])
  expect(await at.audit(archive)).toMatchObject({ result: "erased" })
})
