import { createHash } from "node:crypto"
import fs from "node:fs"
import { describe, expect, test } from "vitest"
import promotions from "../../../labs/promotions/adapter.ts"
import legacy from "../../../labs/promotions/legacy/eligibility.ts"
import rewrite from "../../../labs/promotions/rewrite/eligibility.ts"
import { runParity, runParityAsync } from "../../../src/adapters/decisions/run-parity.ts"

const admit = (...effects: unknown[]) => ({ admitted: true, effects }) as const
const REJECT = { admitted: false } as const
const sha256 = (text: string) => `sha256:${createHash("sha256").update(text).digest("hex")}`

const CORPUS = [
  { id: "same", old: admit({ a: 1, b: 2 }), new: admit({ b: 2, a: 1, c: undefined }) },
  { id: "different", old: admit(1, 2), new: admit(2, 1) },
  { id: "flip-out", old: admit(), new: REJECT },
  { id: "flip-in", old: REJECT, new: admit() },
  { id: "neither", old: { admitted: false, reason: "one" }, new: { admitted: false, reason: "another" } },
]
const sides = { oldRules: (event) => event.old, newRules: (event) => event.new }

describe.each([
  ["runParity", async (input) => runParity(input)],
  ["runParityAsync", (input) => runParityAsync({ ...input, newRules: async (event) => input.newRules(event) })],
])("%s", (_, run) => {
  test("puts each event in its bucket, with both results and both hashes", async () => {
    const report = await run({ ...sides, corpus: CORPUS })
    expect(report).toMatchObject({
      pass: false,
      empty: false,
      total: 5,
      failures: ["different", "flip-out", "flip-in"],
    })
    expect(report.buckets).toEqual({
      sameEffects: ["same"],
      differentEffects: ["different"],
      newlyRejected: ["flip-out"],
      newlyAdmitted: ["flip-in"],
      bothReject: ["neither"],
    })
    expect(report.details[0].newEffectHash).toBe(sha256('[{"a":1,"b":2}]'))
    expect(report.details[2]).toEqual({
      id: "flip-out",
      bucket: "newlyRejected",
      declared: false,
      oldResult: admit(),
      newResult: REJECT,
      oldEffectHash: sha256("[]"),
      newEffectHash: sha256("null"),
    })
  })

  test("a scope excuses flips, and never different effects", async () => {
    const flips = CORPUS.filter(({ id }) => id !== "different")
    expect((await run({ ...sides, corpus: CORPUS, declaredScope: [/./] })).failures).toEqual(["different"])
    expect((await run({ ...sides, corpus: flips, declaredScope: [/^flip/g] })).pass).toBe(true)
    expect((await run({ ...sides, corpus: flips, declaredScope: ["flip", "flip-in"] })).failures).toEqual(["flip-out"])
  })

  test("an empty corpus says so, and does not pass", async () => {
    expect(await run({ ...sides, corpus: [] })).toMatchObject({ empty: true, pass: false, total: 0 })
  })

  test("the report is frozen throughout, the same each time, and holds none of the caller's objects", async () => {
    const frozen = (value) =>
      typeof value !== "object" || (Object.isFrozen(value) && Object.values(value).every(frozen))
    const input = { ...sides, corpus: CORPUS, declaredScope: [/flip/y] }
    const report = await run(input)
    expect(frozen(report)).toBe(true)
    expect(JSON.stringify(await run(input))).toBe(JSON.stringify(report))
    expect(Object.isFrozen(CORPUS[0]!.old.effects)).toBe(false)
  })

  test.each([
    ["plain data", () => ({ id: 1, inner: { items: [1] } }), (event) => event.inner.items.push(2)],
    ["a Date", () => ({ id: 1, at: new Date(0) }), (event) => event.at.setTime(event.at.getTime() + 1)],
    ["a Set", () => ({ id: 1, tags: [new Set()] }), (event) => event.tags[0].add({}).size],
  ])("a side that changes %s disturbs neither the other side nor the caller", async (_, event, change) => {
    const rules = (given) => admit(change(given))
    const corpus = [event()]
    expect((await run({ oldRules: rules, newRules: rules, corpus })).pass).toBe(true)
    expect(corpus).toEqual([event()])
  })

  test("two sides that fill one shared list still differ", async () => {
    const effects = [0]
    const filling = (value) => () => ({ admitted: true, effects: effects.fill(value) })
    expect((await run({ oldRules: filling(1), newRules: filling(2), corpus: [{ id: "a" }] })).pass).toBe(false)
  })

  test("a side that throws has not rejected", async () => {
    const newRules = () => JSON.parse("{")
    await expect(run({ oldRules: () => REJECT, newRules, corpus: CORPUS })).rejects.toMatchObject({
      _tag: "SideFailed",
      side: "newRules",
      id: "same",
      reason: "threw",
    })
  })

  const circular: unknown[] = []
  circular.push(circular, circular)
  const malformed = [
    undefined,
    true,
    { admitted: 1, effects: [] },
    { admitted: true },
    { admitted: false, effects: [1] },
  ]
  test.each([
    ...malformed,
    ...[new Map([[1, 2]]), NaN, 1n, undefined, () => 1, circular].map((effect) => admit(effect)),
  ])("a result that is malformed, or that JSON would flatten, is an error (%#)", async (result) => {
    await expect(run({ oldRules: () => result, newRules: () => result, corpus: CORPUS })).rejects.toMatchObject({
      _tag: "SideFailed",
      reason: "malformed",
    })
  })

  test.each([
    [{ corpus: [{ id: "1" }, { id: "b" }, { id: 1 }] }, { _tag: "DuplicateEventId", id: "1", indexes: [0, 2] }],
    [{ corpus: [null] }, { _tag: "InvalidParityInput" }],
    [{ corpus: [{ id: "" }] }, { _tag: "InvalidParityInput" }],
    [{ corpus: "events" }, { _tag: "InvalidParityInput" }],
    [{ oldRules: undefined }, { _tag: "InvalidParityInput" }],
    [{ declaredScope: "same" }, { _tag: "InvalidParityInput" }],
  ])("refuses %j", async (change, error) => {
    await expect(run({ ...sides, corpus: CORPUS, ...change })).rejects.toMatchObject(error)
  })
})

test("runParity sends a side that gives promises to runParityAsync", () => {
  expect(() => runParity({ ...sides, newRules: () => Promise.reject(new Error("late")), corpus: CORPUS })).toThrow(
    /runParityAsync/,
  )
})

test("the promotions lab passes only by its declared change", () => {
  const corpus = fs
    .readFileSync("labs/promotions/corpus.ndjson", "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
  const input = { oldRules: legacy, newRules: rewrite, corpus }
  expect(corpus.length).toBeGreaterThanOrEqual(100)
  expect(new Set(corpus.map(({ category }) => category)).size).toBe(7)
  expect(runParity(input).failures).toEqual(Array(5).fill(expect.stringMatching(/^shipping-ch-/)))
  expect(runParity({ ...input, declaredScope: promotions.units.eligibility.declaredScope }).pass).toBe(true)
})
