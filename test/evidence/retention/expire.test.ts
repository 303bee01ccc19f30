import fs from "node:fs"
import { Effect, TestClock, TestContext } from "effect"
import { describe, expect, it } from "vitest"
import { expireSets } from "../../../src/evidence/retention/expire.ts"
import { listSets } from "../../../src/evidence/retention/list.ts"
import { purgeSet } from "../../../src/evidence/retention/purge.ts"
import { DAY_MS, windowsOf } from "../../../src/evidence/retention/windows.ts"
import { readSet } from "../../support/fixture-sets.ts"
import { settingsWith } from "../../support/settings.ts"
import { ANN, CARD, desk, type Exchange, PEOPLE } from "./desk.ts"

const PAYMENT: Exchange[] = [[`/cards?number=${CARD}`, { pan: CARD }]]

const daysAgo = (days: number, effect) =>
  Effect.provide(Effect.andThen(TestClock.setTime(Date.now() - days * DAY_MS), effect), TestContext.TestContext)

const statesIn = async (at: ReturnType<typeof desk>) => (await at.run(listSets)).map(({ state }) => state)

it.each([
  [{}, {}],
  [{ PCI: 7 }, { PCI: 7 }],
  [{ PII: 30 }, { PCI: 30, PII: 30 }],
  [
    { PII: 90, "non-sensitive": 60 },
    { PCI: 60, PII: 90, "non-sensitive": 60 },
  ],
])("reads the windows %j as %j", (retention, windows) =>
  expect(Effect.runSync(windowsOf(settingsWith({ config: { retention } })))).toEqual(windows),
)

it("refuses to keep card data longest", () =>
  expect(desk({ retention: { PCI: 90, PII: 30 } }).run(expireSets)).rejects.toThrow("the shortest window"))

describe("expiry", () => {
  it("destroys nothing without a window", async () => {
    const at = desk()
    await at.run(daysAgo(5000, at.freezing(PAYMENT)))
    expect((await at.run(expireSets)).sets).toEqual([])
    expect(await statesIn(at)).toEqual(["frozen"])
  })

  it("destroys what is past its class's window: the set, recordings, the vault and bundles", async () => {
    const at = desk({ retention: { PCI: 7, PII: 30 } })
    const people = await at.run(daysAgo(10, at.freezing()))
    const cards = await at.run(daysAgo(8, at.freezing(PAYMENT)))
    await at.run(daysAgo(8, at.recording(PAYMENT, "listen")))
    const bundles = [await at.bundle(cards), await at.bundle(people)]

    expect(await at.run(expireSets)).toMatchObject({
      sets: [{ id: cards.set.id }, { retention: "PCI", count: 1 }],
      bundles: [bundles[0]],
    })
    expect(at.holding(await at.tokenOf(CARD))).toEqual([])
    expect(await at.vault()).toEqual(PEOPLE.map(([path]) => path))
    expect(await statesIn(at)).toEqual(["expired", "frozen"])
    expect(await at.run(Effect.flip(readSet()))).toMatchObject({ _tag: "FixtureErased" })
    expect(await at.run(readSet(people.set.id))).toHaveLength(3)
    expect(at.events.map(({ action }) => action)).toEqual(["expire", "expire", "expire"])
    expect(await at.run(expireSets)).toMatchObject({ sets: [], bundles: [] })
    expect(at.events).toHaveLength(3)
  })

  it("reaches the bundle of a set that is no longer here", async () => {
    const at = desk({ retention: { PII: 30 } })
    const bundle = await at.bundle(await at.run(daysAgo(31, at.freezing())))
    fs.rmSync(`${at.root}/fixtures`, { recursive: true })
    expect((await at.run(expireSets)).bundles).toEqual([bundle])
  })

  it("believes no date in an edited manifest", async () => {
    const at = desk({ retention: { PII: 30 } })
    const { set } = await at.record()
    const manifest = `${at.root}/fixtures/shop/items/${set.id}/manifest.json`
    fs.writeFileSync(manifest, fs.readFileSync(manifest, "utf8").replace(set.recordedAt, "2001-01-01T00:00:00.000Z"))
    expect(await at.run(expireSets)).toMatchObject({ sets: [], skipped: [{ next: expect.stringContaining(set.id) }] })
  })
})

describe("purging", () => {
  it("destroys one set and its vault, keeps its bundles, and puts no older set in its place", async () => {
    const at = desk()
    await at.record(PAYMENT)
    const recorded = await at.record()
    const bundle = await at.bundle(recorded)
    const before = await at.audit(bundle)
    expect(await at.run(purgeSet(recorded.set.id))).toMatchObject({ destroyed: true })
    expect(at.holding(await at.tokenOf(ANN)).filter((file) => !file.includes("bundles"))).toEqual([])
    expect(await at.vault()).toEqual([PAYMENT[0]![0]])
    expect((await at.run(Effect.flip(readSet()))).detail).toContain(`${recorded.set.id} was purged`)
    expect(await at.audit(bundle)).toEqual(before)
    expect(await at.run(purgeSet(recorded.set.hash))).toMatchObject({ destroyed: false })
    expect(at.events).toMatchObject([{ action: "purge", fixtureSetHash: recorded.set.hash, count: 3 }])
  })

  it("destroys a corrupt set and an incomplete recording, but not one that is running", async () => {
    const at = desk()
    const { set } = await at.record()
    fs.writeFileSync(`${at.root}/fixtures/shop/items/${set.id}/manifest.json`, "{")
    const running = Effect.flatMap(at.recording(PEOPLE, "listen"), ({ writer }) => purgeSet(writer.recordingId))
    await expect(at.run(running)).rejects.toThrow("is being recorded")
    expect(await statesIn(at)).toEqual(["corrupt", "incomplete"])
    for (const { id } of await at.run(listSets)) await at.run(purgeSet(id))
    expect(await statesIn(at)).toEqual(["purged"])
    expect(at.holding(await at.tokenOf(ANN))).toEqual([])
  })

  it("destroys nothing for a near miss, or without the work-ledger", async () => {
    const at = desk()
    const { set } = await at.record()
    await expect(at.run(purgeSet(set.id.slice(0, -1)))).rejects.toThrow("nothing was purged")
    at.workLedger.accepts = 0
    await expect(at.run(purgeSet(set.id))).rejects.toThrow("The work-ledger is unavailable")
    expect(await at.run(readSet())).toHaveLength(3)
    expect(await at.vault()).toHaveLength(3)
  })
})
