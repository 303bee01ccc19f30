import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { memoryLayer } from "../../../src/cli/memory.ts"
import { unitNamed } from "../../../src/cli/services.ts"
import { currentInputs } from "../../../src/evidence/metrics/current.ts"
import { metricsText } from "../../../src/evidence/metrics/gauges.ts"
import { programView } from "../../../src/evidence/metrics/program.ts"
import { gaugesText } from "../../../src/evidence/metrics/prometheus.ts"
import { adapterLines } from "../../../src/evidence/metrics/text.ts"
import type { VerdictRow, WorkEvent } from "../../../src/kernel/model/work-event.ts"
import { Lab } from "../../../src/kernel/services/lab.ts"
import { WorkLedger } from "../../../src/kernel/services/work-ledger.ts"
import { freezeSet, numbered, originWith } from "../../support/fixture-sets.ts"
import { diverged, parity, unverifiable } from "../../support/work-events.ts"

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString()
const unused = () => expect.unreachable("a report sends no request")

/** The view of a workspace with one set of shop/items, after the events. `now` holds that unit's current hashes. */
const viewAfter = (events: (now: Partial<VerdictRow>) => WorkEvent[], { adapter = {}, origin = {} } = {}) => {
  const shop = {
    legacy: { lab: "old-shop" },
    candidate: { url: "http://127.0.0.1:2", sources: ["rewrite/**"] as const },
    units: { items: {} },
    ...adapter,
  }
  return Effect.gen(function* () {
    const unit = yield* unitNamed({ adapter: "shop", unit: "items" })
    yield* freezeSet([numbered(1)], originWith({ labVersion: yield* (yield* Lab).version(unit), ...origin }))
    const { set: _, stale: __, ...now } = (yield* currentInputs([unit])).get("items")!
    yield* Effect.forEach(events(now as Partial<VerdictRow>), (yield* WorkLedger).append)
    const program = yield* programView()
    return { program, shop: program.adapters.find((each) => each.adapter === "shop")! }
  }).pipe(Effect.provide(memoryLayer({ adapters: { shop } }, { legacy: unused, candidate: unused })), Effect.runPromise)
}

describe("coverage", () => {
  const erased = { type: "fixtures", action: "erase", adapter: "shop", unit: "items", count: 1, author: "a" } as const

  it.each<[string, string, string[], (now: Partial<VerdictRow>) => WorkEvent[]]>([
    ["a PARITY on today's inputs", "covered", [], (now) => [parity(now)]],
    ["a mended divergence", "covered", [], (now) => [diverged({ ...now, candidateHash: "old" }), parity(now)]],
    ["no verdict", "unverified", [], () => []],
    ["a divergence", "diverged-open", [], (now) => [parity(now), diverged(now)]],
    ["a divergence retried into a pass", "diverged", [], (now) => [diverged(now), parity(now)]],
    ["an UNVERIFIABLE after a pass", "unverifiable", [], (now) => [parity(now), unverifiable("SCOPE_DARK", now)]],
    ["a lowered threshold", "threshold-lowered", [], (now) => [parity({ ...now, threshold: 0.9 })]],
    ["other code", "outdated", ["candidate"], (now) => [parity({ ...now, candidateHash: "other" })]],
    ["code that changed mid-run", "outdated", ["candidate"], (now) => [parity({ ...now, candidateChanged: true })]],
    ["another set", "outdated", ["fixtures"], (now) => [parity({ ...now, fixtureSetHash: "other" })]],
    ["other rules", "outdated", ["rules"], (now) => [parity({ ...now, ruleSetHash: "other" })]],
    ["other settings", "outdated", ["configuration"], (now) => [parity({ ...now, configHash: "other" })]],
    [
      "an erasure",
      "outdated",
      ["fixtures"],
      (now) => [parity(now), { ...erased, fixtureSetHash: now.fixtureSetHash! }],
    ],
  ])("%s is %s", async (_, state, changed, events) => {
    const { shop } = await viewAfter(events)
    expect(shop.units).toMatchObject([{ unit: "items", state, changed }])
    expect([shop.coverage.rate, shop.complete]).toEqual(state === "covered" ? [1, true] : [0, false])
  })

  it.each([
    ["past the window", { adapter: { staleAfterDays: 1e-12 } }],
    ["from another legacy", { origin: { labVersion: "older" } }],
  ])("a set %s is stale", async (_, options) => {
    expect((await viewAfter((now) => [parity(now)], options)).shop.coverage.states).toMatchObject({ stale: 1 })
  })

  it("is over the declared list, and a verdict on a unit that is gone adds nothing", async () => {
    const adapter = { units: { items: {}, extra: {} }, capabilities: ["items", "cart", "gone", "items", "search"] }
    const { shop } = await viewAfter((now) => [parity(now), parity({ ...now, unit: "gone" })], { adapter })
    expect(shop.coverage).toMatchObject({ capabilities: 4, rate: 0.25, states: { outdated: 1, unverified: 2 } })
    expect(shop.units.at(-1)).toMatchObject({ unit: "extra", capability: false })
  })

  it("takes the work-ledger's word for an adapter that is not configured here", async () => {
    const { program } = await viewAfter(() => [
      parity({ adapter: "far", unit: "a", recordedAt: daysAgo(3) }),
      parity({ adapter: "far", unit: "b", recordedAt: daysAgo(9), staleAt: daysAgo(1) }),
    ])
    const far = program.adapters[0]!
    expect(far).toMatchObject({ checked: false, coverage: { rate: 0.5, states: { covered: 1, stale: 1 } } })
    expect(far.oldestFixtureAgeSeconds! / 86_400).toBeCloseTo(9)
  })
})

it("measures the last seven days, and serves the same figures as gauges", async () => {
  const boot = { type: "lab-boot", stack: "old-shop", durationMs: 1, digest: "d" } as const
  const rule = { adapter: "shop", ruleId: "r", field: "f", reason: "private", author: "private", ruleSetHash: "h" }
  const { program, shop } = await viewAfter((now) => [
    diverged({ verifiedAt: daysAgo(8), durationMs: 99_000 }),
    diverged({ durationMs: 100 }),
    unverifiable("SELF_CHECK_FAILED", { selfCheckPassed: false, durationMs: 200 }),
    unverifiable("NO_FIXTURES", { selfCheckPassed: false, durationMs: 300 }),
    parity({ ...now, durationMs: 400 }),
    parity({ ...now, durationMs: 5000 }),
    { ...boot, result: "READY" },
    { ...boot, result: "FAILED" },
    { ...boot, stack: "another", result: "FAILED" },
    { type: "rule-changed", action: "add", ...rule },
  ])
  expect(shop).toMatchObject({
    runs: 5,
    divergenceRate: 0.2,
    selfCheck: { passed: 3, failed: 1, rate: 0.75 },
    unverifiableRate: 0.4,
    unverifiableByReason: { NO_FIXTURES: { runs: 1, rate: 0.2 } },
    labBoots: { rate: 0.5 },
    verifyDurationMs: { p50: 300, p99: 5000 },
  })
  expect(metricsText(program).split("\n")).toEqual(
    expect.arrayContaining([
      'harness_coverage_ratio{adapter="shop"} 1',
      'harness_divergence_ratio{adapter="shop"} 0.2',
      'harness_self_check_pass_ratio{adapter="shop"} 0.75',
      'harness_unverifiable_ratio{adapter="shop",reason="NO_FIXTURES"} 0.2',
      'harness_verify_duration_seconds{adapter="shop",percentile="p99"} 5',
      'harness_lab_boot_success_ratio{stack="old-shop"} 0.5',
      'harness_rule_growth{adapter="shop"} 1',
    ]),
  )
  expect(metricsText(program) + JSON.stringify(program)).not.toContain("private")
})

it("leaves out a rate that nothing measured, and keeps a label on its line", async () => {
  const { program, shop } = await viewAfter(() => [])
  expect(shop.divergenceRate).toBeNull()
  expect(metricsText(program)).not.toMatch(/^harness_divergence_ratio|NaN|null/m)
  expect(gaugesText("a", [["b", "Help.", [[{ c: '"\\\n' }, 1]]]])).toBe(
    '# HELP a_b Help.\n# TYPE a_b gauge\na_b{c="\\"\\\\\\n"} 1\n',
  )
})

describe("reconciliation", () => {
  const oracle = { kind: "settlement", feed: { csv: "feed.csv" }, source: { csv: "source.csv" } }
  const adapter = { oracles: { bank: oracle, terms: oracle } }
  const window = { from: "2026-01-01T00:00:00Z", to: "2026-01-02T00:00:00Z" }
  const figures = (name: string, posted: number, gaps = 0) => {
    return { name, source: `${name}.csv`, window, posted, noPostingExpected: 1e6, gaps, unverifiable: 0, threshold: 1 }
  }
  const rollupOf = async (oracles: VerdictRow["oracles"], more = {}) =>
    (await viewAfter((now) => [parity({ ...now, oracles, ...more })], { adapter })).shop

  it("is as good as its weakest oracle, and never adds samples up", async () => {
    const shop = await rollupOf([figures("bank", 299_572), figures("terms", 100)])
    expect(shop.reconciliation).toMatchObject({ weakest: "terms", samples: 100, window, cleanSamplesNeeded: 299_472 })
    expect(shop.reconciliation!.lowerBound).toBeCloseTo(0.05 ** (1 / 100), 12)
    expect([shop.coverage.rate, shop.complete]).toEqual([1, false])
    expect(adapterLines(shop, []).join("\n")).toContain(
      "at least 97.04% with 95% confidence, by terms. 99.999% needs 299,472 more clean samples.",
    )
  })

  it("is met only when every configured oracle reaches the target on today's inputs", async () => {
    const enough = [figures("bank", 299_572), figures("terms", 299_572)]
    expect(await rollupOf(enough)).toMatchObject({ complete: true, reconciliation: { met: true } })
    expect((await rollupOf(enough, { candidateHash: "other" })).reconciliation!.met).toBe(false)
    expect((await rollupOf([enough[0]!, figures("terms", 299_572, 1)])).reconciliation!.met).toBe(false)
    expect((await rollupOf([enough[0]!])).reconciliation).toMatchObject({ met: false, weakest: "terms", lowerBound: 0 })
  })
})
