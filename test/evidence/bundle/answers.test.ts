import { FastCheck as fc } from "effect"
import { expect, test } from "vitest"
import { decodeAnswers, encodeAnswers } from "../../../src/evidence/bundle/answers.ts"
import type { Answer } from "../../../src/kernel/model/answer.ts"
import { answering } from "../../support/bundles.ts"
import { fixtureAt } from "../../support/fixture-sets.ts"

const scalar = fc.constantFrom("1", "12", "1.50", "-1e3", "null", "true", '""', '"a"', '"\\u0061,😀"', '"\ud800"')
const text = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(scalar, scalar, scalar).map(([a, b, c]) => `{"a":${a},"b":[${b}, ${c}]}`) },
  scalar,
  fc.json(),
  fc.string({ unit: "binary" }),
)
const body = fc.oneof(
  { weight: 6, arbitrary: text.map((text) => ({ kind: "text" as const, text })) },
  fc.constantFrom("x", "y").map((digest) => ({ kind: "digest" as const, digest, size: 1 })),
)
const headers = fc.array(fc.tuple(fc.constantFrom("a", "A", "b"), fc.constantFrom("1", "2")), { maxLength: 3 })
const response = fc.record({ status: fc.constantFrom(0, 200, 404), headers, body })
const answer: fc.Arbitrary<Answer> = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record(
      {
        response,
        carried: fc.constant([["1", "2"]] as const),
        effects: fc.constantFrom([], [{ channel: "events", name: "paid", attributes: "{}" }] as const),
      },
      { requiredKeys: ["response"] },
    ),
  },
  fc.constant({ failure: "unreachable" as const, detail: "refused" }),
)
const entry = fc.oneof(
  { weight: 8, arbitrary: response.map((response) => fixtureAt("/", "", { observed: { response } }).fixture) },
  fc.constant({ id: "fx-0", erasedAt: "2026-01-01" }),
)

test("any answers come back exactly", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(entry, answer, answer)), fc.boolean(), (rows, asksLegacy) => {
      const entries = rows.map(([entry]) => entry)
      const answers = { ...(asksLegacy && { legacy: rows.map((row) => row[1]) }), candidate: rows.map((row) => row[2]) }
      const stored = encodeAnswers(entries, answers).map((line) => Buffer.from(line).toString())
      expect(decodeAnswers(entries, stored)).toEqual(answers)
    }),
    { seed: 7, numRuns: 400 },
  )
})

test("only what changed is stored, and a changed value is stored whole", () => {
  const { fixture } = fixtureAt("/", '{"owner":"masked_name_aaaaaaaaaaaaaaaaaaaa","rest":"the same"}')
  const candidate = answering((text) => text.replace('aa"', 'ab"'))(fixture)
  expect(encodeAnswers([fixture], { legacy: [fixture.observed], candidate: [candidate] })[1]).toBe(
    '[{},{"splices":[[9,43,"\\"masked_name_aaaaaaaaaaaaaaaaaaab\\""]]}]',
  )
})
