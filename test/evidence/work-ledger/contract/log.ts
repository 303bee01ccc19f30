import { Effect } from "effect"
import { expect } from "vitest"
import { MerkleTree } from "../../../../src/evidence/work-ledger/log/merkle.ts"
import { canonicalJson, sha256 } from "../../../../src/kernel/model/hash.ts"
import { diverged, divergence, parity, unverifiable } from "../../../support/work-events.ts"
import { type Fresh, testsOf } from "./subject.ts"

const boot = (result, stack = "forex") => ({ type: "lab-boot", stack, result, durationMs: 5, digest: "d" }) as const

const rule = (action) =>
  ({
    type: "rule-changed",
    adapter: "shop",
    action,
    ruleId: "id-1",
    field: "response.body.id",
    reason: "noise",
    author: "test",
    ruleSetHash: "sha256:rules",
  }) as const

const oracle = (posted) => ({
  name: "postings",
  source: "feed",
  window: { from: "2026-01-01", to: "2026-01-02" },
  posted,
  noPostingExpected: 0,
  gaps: 0,
  unverifiable: 0,
  threshold: 1,
})

const rowOf = ({ type: _, ...row }) => row

export function logContract(fresh: Fresh) {
  const test = testsOf(fresh)

  test("chains canonical entries without a gap, under one Merkle root", function* (work) {
    const events = [parity(), boot("READY"), rule("add"), diverged(), parity({ unit: "cart" })]
    for (const event of events) yield* work.append(event)
    const { entries } = yield* work.read({ after: 0, through: 5 })
    const parsed = entries.map(({ body }) => JSON.parse(body))
    expect(parsed.map(({ event }) => event)).toEqual(events)
    expect(entries).toEqual(parsed.map(canonicalJson).map((body) => ({ body, hash: sha256(body) })))
    expect(parsed.map(({ position, chain, sequence, previous }) => [position, chain, sequence, previous])).toEqual([
      [1, "unit:shop/items", 1, null],
      [2, "lab:forex", 1, null],
      [3, "adapter:shop", 1, null],
      [4, "unit:shop/items", 2, entries[0].hash],
      [5, "unit:shop/cart", 1, null],
    ])
    const tree = new MerkleTree()
    for (const { hash } of entries) tree.add(hash)
    expect(yield* work.head).toMatchObject({ size: 5, merkleRoot: tree.root() })
    expect((yield* work.read({ after: 1, through: 3 })).entries).toEqual(entries.slice(1, 3))
  })

  test("logs a verdict once, and refuses another of the same id", function* (work) {
    const event = diverged()
    expect(yield* work.append(event)).toEqual(yield* work.append(event))
    const error = yield* Effect.flip(work.append(parity({ verdictId: event.verdictId })))
    expect(error.message).toMatch(/another event of the same id/)
    expect((yield* work.head).size).toBe(1)
  })

  test("keeps any text exactly", function* (work) {
    const event = diverged({ divergences: [divergence(`a'); DROP TABLE verdicts; --"\\\u0000\ud800 é😀\n`)] })
    yield* work.append(event)
    expect((yield* work.verdicts({})).items).toEqual([rowOf(event)])
    expect((yield* work.questions({})).items[0].field).toBe(`a'); DROP TABLE verdicts; --"\\\\u0000\\ud800 é😀\\n`)
  })

  test("pages verdicts newest first, undisturbed by new ones", function* (work) {
    const events = [parity(), parity({ adapter: "bank" }), parity({ unit: "cart" }), diverged(), parity()]
    for (const event of events) yield* work.append(event)
    const first = yield* work.verdicts({ adapter: "shop", limit: 2 })
    yield* work.append(parity())
    const second = yield* work.verdicts({ adapter: "shop", limit: 2, after: first.next })
    expect([...first.items, ...second.items]).toEqual([4, 3, 2, 0].map((index) => rowOf(events[index])))
    expect(second.next).toBeNull()
    expect((yield* work.verdicts({ adapter: "shop", unit: "cart" })).items).toEqual([rowOf(events[2])])
    expect((yield* work.verdicts({ verdictId: events[1].verdictId })).items).toEqual([rowOf(events[1])])
  })

  test("aggregates a window, and each unit's newest verdict", function* (work) {
    const since = new Date(Date.now() - 60_000).toISOString()
    expect(yield* work.overview(since)).toEqual({ adapters: [], labBoots: [] })
    const old = parity({ adapter: "bank", verifiedAt: "2020-01-01T00:00:00.000Z" })
    const cart = parity({ unit: "cart", durationMs: 299.6 })
    const items = diverged({ durationMs: 900 })
    const events = [
      old,
      parity({ durationMs: 100, oracles: [oracle(1)] }),
      parity({ unit: "cart", durationMs: 200, oracles: [oracle(2)] }),
      unverifiable("SELF_CHECK_FAILED", { selfCheckPassed: false, durationMs: 500 }),
      cart,
      items,
      ...["add", "add", "retire"].map(rule),
      ...[boot("READY"), boot("READY"), boot("FAILED")],
    ]
    for (const event of events) yield* work.append(event)
    expect(yield* work.overview(since)).toEqual({
      adapters: [
        {
          adapter: "bank",
          units: [{ unit: "items", newest: rowOf(old), openQuestion: false, barred: null }],
          verdicts: { PARITY: 0, DIVERGED: 0, UNVERIFIABLE: 0 },
          selfChecksPassed: 0,
          unverifiable: {},
          durationMs: null,
          rules: { added: 0, retired: 0, addedInWindow: 0, retiredInWindow: 0 },
          oracles: [],
        },
        {
          adapter: "shop",
          units: [
            { unit: "cart", newest: rowOf(cart), openQuestion: false, barred: null },
            { unit: "items", newest: rowOf(items), openQuestion: true, barred: "DIVERGED" },
          ],
          verdicts: { PARITY: 3, DIVERGED: 1, UNVERIFIABLE: 1 },
          selfChecksPassed: 4,
          unverifiable: { SELF_CHECK_FAILED: 1 },
          durationMs: { p50: 300, p99: 900 },
          rules: { added: 2, retired: 1, addedInWindow: 2, retiredInWindow: 1 },
          oracles: [oracle(2)],
        },
      ],
      labBoots: [{ stack: "forex", ready: 2, failed: 1 }],
    })
    const later = yield* work.overview("2999-01-01T00:00:00.000Z")
    expect(later).toMatchObject({ adapters: [{}, { rules: { added: 2, addedInWindow: 0 } }], labBoots: [] })
  })
}
