import { Effect } from "effect"
import { expect } from "vitest"
import { diverged, divergence, parity, promotionRequest, unverifiable } from "../../../support/work-events.ts"
import { type Fresh, testsOf } from "./subject.ts"

const about = (questionId) => ({ adapter: "shop", unit: "items", questionId })

const decision = (id, decision = "acceptable") =>
  ({ type: "triage-decision", ...about(id), decision, reason: "rounding", author: "test" }) as const

const idsOf = (work, query) => Effect.map(work.questions(query), ({ items }) => items.map(({ id }) => id))

export function triageContract(fresh: Fresh) {
  const test = testsOf(fresh)

  test("opens one question for each signature, and names the one that a repeat duplicates", function* (work) {
    const first = diverged({ divergences: [divergence("a")] })
    const second = diverged({ divergences: [divergence("a", 3), divergence("b")] })
    const [a] = (yield* work.append(first)).questions
    expect(a).toMatchObject({ field: "a", duplicate: false })
    expect((yield* work.append(second)).questions).toEqual([
      { ...a, duplicate: true },
      { id: expect.not.stringMatching(a.id), field: "b", duplicate: false },
    ])
    const { items } = yield* work.questions({})
    expect(items).toHaveLength(2)
    expect(items[0]).toEqual({
      id: a.id,
      queue: "diverged",
      adapter: "shop",
      unit: "items",
      field: "a",
      change: "value changed",
      openedAt: first.verifiedAt,
      openedBy: first.verdictId,
      seen: 2,
      verdictId: second.verdictId,
      evidenceBundleUrl: second.evidenceBundleUrl,
      fixtures: 3,
      open: true,
      decision: null,
    })
  })

  test("keeps UNVERIFIABLE in a queue of its own, and asks nothing about PARITY", function* (work) {
    expect(yield* work.append(parity({ divergences: [divergence()] }))).toEqual({ questions: [] })
    yield* work.append(diverged())
    const [{ id }] = (yield* work.append(unverifiable("SCOPE_DARK"))).questions
    expect((yield* work.questions({ queue: "unverifiable" })).items).toMatchObject([{ id, field: "SCOPE_DARK" }])
    expect(yield* idsOf(work, { queue: "diverged" })).toEqual([expect.not.stringMatching(id)])
    expect(yield* idsOf(work, { adapter: "bank" })).toEqual([])
  })

  test("a decision closes a question, and changes neither the verdict nor the gate", function* (work) {
    const [{ id }] = (yield* work.append(diverged())).questions
    yield* work.append(decision(id, "regression"))
    yield* work.append(decision(id))
    yield* work.append(diverged())
    expect(yield* idsOf(work, { only: "open" })).toEqual([])
    expect((yield* work.questions({ id })).items).toMatchObject([
      { open: false, decision: { decision: "acceptable", reason: "rounding", author: "test" } },
    ])
    const [shop] = (yield* work.overview("2020-01-01T00:00:00.000Z")).adapters
    expect(shop.units).toMatchObject([{ newest: { verdict: "DIVERGED" }, openQuestion: false }])
    expect(yield* work.promote(promotionRequest())).toMatchObject({ reason: "DIVERGED" })
  })

  test("a question that comes back after PARITY is open and undelivered again", function* (work) {
    const [{ id }] = (yield* work.append(diverged())).questions
    expect(yield* idsOf(work, { only: "undelivered" })).toEqual([id])
    yield* work.append({ type: "question-delivered", ...about(id) })
    expect(yield* idsOf(work, { only: "undelivered" })).toEqual([])
    yield* work.append(decision(id, "regression"))
    yield* work.append(parity())
    expect(yield* idsOf(work, { only: "open" })).toEqual([])
    yield* work.append(diverged())
    expect(yield* idsOf(work, { only: "undelivered" })).toEqual([id])
  })

  test("pages questions, also within one verdict", function* (work) {
    const { questions } = yield* work.append(diverged({ divergences: ["a", "b", "c"].map((at) => divergence(at)) }))
    const first = yield* work.questions({ limit: 2 })
    const second = yield* work.questions({ limit: 2, after: first.next })
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(questions.map(({ id }) => id).sort())
    expect(second.next).toBeNull()
  })
}
