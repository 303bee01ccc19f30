import fs from "node:fs"
import { Effect } from "effect"
import { expect, it } from "vitest"
import { packLines } from "../../../src/evidence/fixtures/segment.ts"
import { listSets } from "../../../src/evidence/retention/list.ts"
import { purgeSet } from "../../../src/evidence/retention/purge.ts"
import { scanStore } from "../../../src/evidence/retention/scan.ts"
import { answering } from "../../support/bundles.ts"
import { fixtureAt, leaveIncomplete, readSet } from "../../support/fixture-sets.ts"
import { ANN, CARD, desk, PEOPLE } from "./desk.ts"

const leaky = fixtureAt(`/users/${ANN}`, JSON.stringify({ note: CARD, [ANN]: 1 }))

it("passes masked sets and bundles, with no key, and logs that it read card data", async () => {
  const at = desk()
  const bundle = await at.bundle(await at.record([...PEOPLE, ["/cards", { pan: CARD }]]))
  fs.appendFileSync(`${bundle}/normalization-ledger.md`, `Added by ${ANN}.\n`)
  fs.writeFileSync(`${at.root}/fixtures/shop/sign-offs.jsonl`, JSON.stringify({ by: ANN }))
  const keyless = desk({}, { root: at.root, key: null })
  expect(await keyless.run(scanStore)).toEqual({ sets: 1, bundles: 1, leaks: [], unscanned: [] })
  expect(keyless.events).toMatchObject([{ action: "pci-read" }])
})

it("passes a page that quotes an order number with a card's digits", async () => {
  const at = desk()
  const recorded = await at.record([["/orders/7", { orderNumber: "1" }]])
  const bundle = await at.bundle(recorded, { candidate: answering(() => JSON.stringify({ orderNumber: CARD })) })
  expect(fs.readFileSync(`${bundle}/counterexample.md`, "utf8")).toContain(CARD)
  expect((await at.run(scanStore)).leaks).toEqual([])
})

it("quarantines a set in which a value was planted, and names only the place", async () => {
  const at = desk()
  const { set } = await at.record()
  const file = `${at.root}/fixtures/shop/items/${set.id}/000000.ndjson.gz`
  fs.appendFileSync(file, await packLines([leaky.line]))
  const { leaks } = await at.run(scanStore)
  expect(leaks[0].findings).toContainEqual({
    file,
    fixtureId: leaky.fixture.id,
    field: "response.body.note",
    kind: "card",
  })
  expect(JSON.stringify(leaks)).not.toMatch(new RegExp(`${ANN}|${CARD}`))
  expect(at.holding(CARD)).toEqual([`.harness/quarantine/fixtures/shop/items/${set.id}/000000.ndjson.gz`])
  expect((await at.run(Effect.flip(readSet()))).detail).toContain("was quarantined")
  expect(at.events).toMatchObject([{ action: "quarantine", fixtureSetHash: set.hash }])
  expect(await at.run(listSets)).toMatchObject([{ id: set.id, state: "quarantined" }])
  expect((await at.run(scanStore)).leaks).toEqual([])

  await at.run(purgeSet(set.id))
  expect(at.holding(CARD)).toEqual([])
  expect(await at.run(listSets)).toMatchObject([{ state: "purged" }])
})

it("quarantines an incomplete recording, so that no run continues it", async () => {
  const at = desk()
  await at.run(leaveIncomplete([[leaky]]))
  expect((await at.run(scanStore)).leaks).toHaveLength(1)
  expect((await at.run(leaveIncomplete([]))).resumed).toBe(0)
  expect(await at.run(listSets)).toMatchObject([{ state: "quarantined", count: 1 }])
})

it("quarantines a bundle for an answer or for a page, and leaves its set", async () => {
  const at = desk()
  const recorded = await at.record()
  const byAnswer = await at.bundle(recorded, { legacy: answering(() => '{"password":"hunter2hunter2"}') })
  const byPage = await at.bundle(recorded)
  fs.appendFileSync(`${byPage}/counterexample.md`, `Paid with ${CARD}.\n`)
  const { leaks } = await at.run(scanStore)
  expect(leaks.map(({ place }) => place).sort()).toEqual([byAnswer, byPage])
  expect([byAnswer, byPage].filter(fs.existsSync)).toEqual([])
  expect(await at.run(readSet())).toHaveLength(3)
})

it("reports a stray file without moving it, and a segment that it cannot read", async () => {
  const at = desk()
  const { set } = await at.record()
  fs.writeFileSync(`${at.root}/fixtures/shop/items/capture.har.gz`, await packLines(["", `{"to":"${ANN}"}`]))
  fs.writeFileSync(`${at.root}/fixtures/shop/items/${set.id}/000000.ndjson.gz`, await packLines(["null"]))
  expect(await at.run(scanStore)).toMatchObject({
    leaks: [{ quarantinedAt: null, findings: [{ field: "line 2", kind: "email" }] }],
    unscanned: [{ problem: "segment 0 cannot be read" }],
  })
})
