import { Effect, type Scope, Stream } from "effect"
import { expect, test } from "vitest"
import { Evidence } from "../../../src/kernel/services/evidence.ts"
import { answering, begun, judged, written } from "../../support/bundles.ts"

export type Runner = <A, E>(effect: Effect.Effect<A, E, Evidence | Scope.Scope>) => Promise<A>

const stored = (adapter = "shop") =>
  Effect.flatMap(Evidence, ({ runs }) => Stream.runCollect(runs(adapter))).pipe(Effect.map((runs) => [...runs]))

const committed = (resumeKey?: string) =>
  Effect.flatMap(Evidence, ({ begin }) => begin({ verdictId: "v-probe", resumeKey })).pipe(
    Effect.map((writer) => writer.committed),
  )

/** What every Evidence layer does. `open` gives an empty one, which lasts across its runner's calls. */
export function evidenceContract(open: () => Runner | Promise<Runner>) {
  test("finished runs come back newest first, as they were added", async () => {
    const run = await open()
    const [older, newer] = [await judged(), await judged()]
    await run(Effect.all([written(older), written(newer)]))
    const runs = await run(stored())
    expect(runs.map(({ verdictId }) => verdictId)).toEqual([newer, older].map(({ report }) => report.verdict.verdictId))
    expect(runs[0]!.basis).toEqual(newer.report.basis)
    expect([...(await run(Stream.runCollect(runs[0]!.segments)))]).toEqual(
      newer.steps.map(({ segment, answers }) => ({ segment, answers })),
    )
    expect(await run(stored("other"))).toEqual([])
  })

  test("an interrupted run is no bundle, and the next with its key continues it", async () => {
    const run = await open()
    const next = await judged()
    await run(begun(await judged(), { resumeKey: "key" }, 1))
    expect(await run(stored())).toEqual([])
    expect([await run(committed("another")), await run(committed())]).toEqual([0, 0])
    const recalled = await run(
      Effect.flatMap(begun(next, { resumeKey: "key" }, 0), (writer) =>
        Effect.all([Effect.succeed(writer.committed), writer.recall(next.steps[0]!.segment)]),
      ),
    )
    expect(recalled).toEqual([1, next.steps[0]!.answers])
    await run(written(next, { resumeKey: "key" }))
    expect([...(await run(Stream.runCollect((await run(stored()))[0]!.segments)))]).toHaveLength(2)
  })

  test("a run that asks again instead of recalling stores its own answers", async () => {
    const run = await open()
    const fresh = await judged({ candidate: answering() })
    await run(begun(await judged(), { resumeKey: "key" }))
    await run(written(fresh, { resumeKey: "key" }))
    const segments = await run(Stream.runCollect((await run(stored()))[0]!.segments))
    expect([...segments].map(({ answers }) => answers)).toEqual(fresh.steps.map(({ answers }) => answers))
  })

  test("a finished run is never continued", async () => {
    const run = await open()
    await run(written(await judged(), { resumeKey: "key" }))
    expect(await run(committed("key"))).toBe(0)
  })

  test("a run without a key is never continued", async () => {
    const run = await open()
    await run(begun(await judged()))
    expect(await run(committed())).toBe(0)
  })

  test("of the runs that start at once, one continues", async () => {
    const run = await open()
    await run(begun(await judged(), { resumeKey: "key" }))
    const counts = await run(Effect.all(Array(4).fill(committed("key")), { concurrency: "unbounded" }))
    expect(counts.sort()).toEqual([0, 0, 0, 2])
  })

  test("a segment during which a target went down is asked again", async () => {
    const run = await open()
    const down = await judged({
      candidate: ({ request, observed }) =>
        request.path === "/items/2" ? { failure: "unreachable", detail: "refused" } : observed,
    })
    await run(begun(down, { resumeKey: "key" }))
    expect(await run(committed("key"))).toBe(1)
  })

  test("a self-check is found for its own claim alone, and keeps its first date", async () => {
    const run = await open()
    const claim = { adapter: "shop", unit: "items", fixtureSetHash: "sha256:aa", ruleSetHash: "sha256:bb" }
    const { attestSelfCheck, findSelfCheck } = await run(Evidence)
    expect(await run(findSelfCheck(claim))).toBeUndefined()
    await run(attestSelfCheck(claim))
    const first = await run(findSelfCheck({ ...claim, headers: undefined }))
    await run(Effect.delay(attestSelfCheck(claim), 5))
    expect(await run(findSelfCheck(claim))).toEqual({ checkedAt: first!.checkedAt, envelope: first!.envelope })
    for (const change of [{ ruleSetHash: "sha256:cc" }, { fixtureSetHash: "sha256:cc" }, { headers: [] }]) {
      expect(await run(findSelfCheck({ ...claim, ...change }))).toBeUndefined()
    }
  })
}
