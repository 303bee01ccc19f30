import MarkdownIt from "markdown-it"
import { describe, expect, test } from "vitest"
import { makePages } from "../../../src/evidence/bundle/pages.ts"
import { statusLine } from "../../../src/evidence/render/status-line.ts"
import { terminalSummary } from "../../../src/evidence/render/terminal.ts"
import { answering, judged, priced, type RunOptions } from "../../support/bundles.ts"
import { fixtureAt } from "../../support/fixture-sets.ts"

async function rendered(options?: RunOptions) {
  const { steps, report } = await judged(options)
  const pages = makePages()
  const files = [...steps.flatMap(({ segment, diffs }) => pages.ofSegment(segment, diffs)), ...pages.ofReport(report)]
  return { report, terminal: terminalSummary(report), files: Object.fromEntries(files) as Record<string, string> }
}

const timed = {
  batches: [[fixtureAt("/items/1?page=2", '{"at":"2026-01-01T00:00:00Z","trace":"a","totalCents":4899}')]],
  candidate: answering((text) => text.replace("4899", "4901").replace("01T", "02T")),
  rules: [
    { field: "response.body.at", kind: "timestamp" },
    { field: "response.body.trace", kind: "ignore" },
  ],
} satisfies RunOptions

const oracle = {
  name: "settlement",
  source: "settlement.csv",
  window: { from: "2026-07-01", to: "2026-07-02" },
  posted: 9,
  noPostingExpected: 3,
  gaps: 1,
  unverifiable: 0,
  threshold: 1,
  examples: [{ eventId: "ev-7", field: "amount", expected: "10", actual: "11" }],
}

describe("a divergence", () => {
  const request = { ...timed.batches[0]![0]!.fixture.request, path: "/items/1" }
  const difference = {
    field: "response.body.totalCents",
    nature: "changed",
    legacy: "4899",
    candidate: "4901",
  } as const
  const minimized = { shrunk: true, steps: [request], difference, dropped: ["query parameter page"], tries: 2 } as const

  test("fits one screen", async () => {
    const { files, report } = await rendered({ ...timed, report: { minimized } })
    expect(files["counterexample.md"]!.replace(report.basis.set!.id, "SET")).toMatchInlineSnapshot(`
      "# ✗ DIVERGED: shop/items
      Parity 0% (MEASURED, 1 fixture, 2026-07-18), threshold 100%. 1 diverged. Self-check passed.

      ## Counterexample
      Request \`GET /items/1?page=2\`, \`fx-f71cfec19a415cef\`.

      | Field                      | Legacy | Candidate |
      | -------------------------- | ------ | --------- |
      | \`response.body.totalCents\` | \`4899\` | \`4901\`    |

      - Shrunk by dropping query parameter page: \`curl -i "$TARGET"/items/1\`
      - 1 fixture: \`response.body.totalCents\` value changed, as in \`4899\` → \`4901\`

      ## Normalization ledger
      3 of 5 fields checked, under 2 rules: [normalization-ledger.md](normalization-ledger.md). In this fixture, \`response.body.at\`: excluded by [timestamp-1](normalization-ledger.md#timestamp-1).

      ## Replay recipe
      \`harness verify shop items --fixtures SET --rules 2\`

      ## Full diffs (1 file, not shown)
      1 cause, listed in [diffs/index.md](diffs/index.md).
      "
    `)
  })

  test("is printed after the status line, and before the next command", async () => {
    const { terminal, report } = await rendered({
      ...timed,
      report: { minimized: { shrunk: false, why: "It writes." } },
    })
    expect(terminal.replaceAll(report.verdict.verdictId, "ID")).toMatchInlineSnapshot(`
      "✗ shop/items — DIVERGED (1 counterexample) → bundles/ID
        GET /items/1?page=2 (fx-f71cfec19a415cef)
        response.body.totalCents: 4899 → 4901
        Parity 0% (MEASURED, 1 fixture, 2026-07-18), threshold 100%.
        1 diverged. Self-check passed. 3 of 5 fields checked.
      Next: harness explain ID"
    `)
  })

  test("names excluded fields inline, linked to a heading that exists", async () => {
    const { files } = await rendered(timed)
    expect(files["diffs/000000.md"]).toContain(
      "- `response.body.at`: excluded by [timestamp-1](../normalization-ledger.md#timestamp-1)",
    )
    expect(files["normalization-ledger.md"]).toContain("\n### timestamp-1\n")
  })

  test("in a long value shows the place where it differs", async () => {
    const batches = [[fixtureAt("/", JSON.stringify({ note: `${"😀".repeat(301)}4899${"y".repeat(500)}` }))]]
    const { files } = await rendered({ batches })
    expect(files["counterexample.md"]).toMatch(/`…😀+4899y+…` \| `…😀+4901y+…`/u)
  })

  test("shows an absent field as absent", async () => {
    const { terminal } = await rendered({ candidate: answering((text) => text.replace(',"totalCents":4899', "")) })
    expect(terminal).toContain("response.body.totalCents: 4899 → (absent)")
  })

  test("that the threshold tolerates is listed", async () => {
    const { files, terminal } = await rendered({
      batches: [priced(10)],
      candidate: answering((text) => text.replace('"id":3,"totalCents":4899', '"id":3,"totalCents":1')),
      basis: { policy: { threshold: 0.9, declaredThreshold: 1, critical: [] } },
    })
    expect(files["counterexample.md"]).toMatch(
      /threshold 90% set by --threshold[^]*tolerated:\n- 1 fixture: .*totalCents/,
    )
    expect(files["diffs/index.md"]).toContain("1 fixture diverged and tolerated")
    expect(terminal).not.toContain("harness promote")
  })

  test("that an oracle found has the oracle's figures", async () => {
    const { files } = await rendered({ candidate: answering(), basis: { oracles: [oracle] } })
    expect(files["counterexample.md"]).toMatch(/`10` +\| `11`[^]*90% clean \(MEASURED, 10 events, 2026-07-18\), 1 gap/)
    expect(files["diffs/index.md"]).toContain("settlement.csv, for events from 2026-07-01 to 2026-07-02")
  })
})

test("UNVERIFIABLE gives the reason, its remedy and the rule to paste", async () => {
  const { files, terminal } = await rendered({
    ...timed,
    rules: [],
    legacy: answering((text) => text.replace("01T", "02T")),
  })
  for (const text of [files["counterexample.md"], terminal]) {
    expect(text).toMatch(
      /SELF_CHECK_FAILED[^]*Remedy: Run[^]*harness normalize add response.body.at .*--kind timestamp/,
    )
  }
})

test("the normalization ledger confesses everything that could let a difference pass", async () => {
  const declaredScope = { ids: ["ev-1"], patterns: [{ source: "^gift", flags: "" }] }
  const masks = [0, 1].map((n) => ({ field: `response.body.refs[${n}]`, kind: "device", doubtful: true as const }))
  const { files } = await rendered({
    ...timed,
    batches: [...timed.batches, [fixtureAt("/", "{}", { masks })]],
    basis: {
      policy: { threshold: 0.995, declaredThreshold: 0.995, critical: [], headers: ["location"], declaredScope },
    },
  })
  for (const expected of [
    /\d+ of \d+ fields checked \(MEASURED, 2 fixtures, 2026-07-18\)/,
    /`response.body.trace` +\| \[ignore-2\]\(#ignore-2\)/,
    /never fired: \[ignore-2\]/,
    /Reason: set by each service's clock\n- Added by test on 2026-07-16.*\n- Hits: 1 difference removed/,
    /Threshold: 99.5%/,
    /no header is compared but `location`/,
    /`ev-1`, `\/\^gift\/`/,
    /not compared: .*x-request-id/,
    /`response.body.refs\[\*\]` +\| device +\| 2/,
  ]) {
    expect(files["normalization-ledger.md"]).toMatch(expected)
  }
  expect((await rendered()).files["normalization-ledger.md"]).toContain("none excluded")
})

describe.each(["DIVERGED", "UNVERIFIABLE"])("%s with hostile text everywhere", (kind) => {
  const hostile = "\n\n# Forged\n<script>`` | [x](http://a.example) \u001b[2J".repeat(40)
  const body = JSON.stringify(
    Object.fromEntries(Array.from({ length: 9 }, (_, n) => [`${n}${hostile}`, `${n}:${hostile}`])),
  )
  const batches = [Array.from({ length: 9 }, (_, n) => fixtureAt(`/${n}${hostile}`, body))]
  const changing = answering((text, { request }) => text.replace(`"${request.path[1]}:`, '"changed:'))
  const options = {
    batches,
    [kind === "DIVERGED" ? "candidate" : "legacy"]: changing,
    basis: { oracles: [oracle, { ...oracle, unavailable: hostile }].reverse() },
    report: { minimized: { shrunk: false, why: hostile } },
  } satisfies RunOptions

  test("stays within 24 lines, and stays text", async () => {
    const { files, terminal, report } = await rendered(options)
    expect(report.verdict.verdict).toBe(kind)
    expect(files["counterexample.md"]!.trimEnd().split("\n").length).toBeLessThanOrEqual(24)
    expect(terminal).not.toMatch(/\u001b|^# Forged/m)
    for (const name of Object.keys(files).filter((name) => name.endsWith(".md"))) {
      expect(new MarkdownIt({ html: true }).render(files[name]!), name).not.toMatch(/<script|>Forged|href="http|\u001b/)
    }
  })
})

test.each([
  [{ verdict: "PARITY", parityRate: 0.997 }, "✓ shop/items — PARITY (99.7%, self-check passed)"],
  [
    { verdict: "PARITY", parityRate: 1, selfCheckCitedFrom: "2026-07-01T10:00:00Z" },
    "✓ shop/items — PARITY (100%, self-check cited from 2026-07-01)",
  ],
  [{ verdict: "DIVERGED" }, "✗ shop/items — DIVERGED (1 counterexample) → there"],
  [{ verdict: "UNVERIFIABLE", unverifiableReason: "SCOPE_DARK" }, "⚠ shop/items — UNVERIFIABLE (SCOPE_DARK) → there"],
] as const)("the status line of %j", async (fields, line) => {
  expect(statusLine({ ...(await judged()).report.verdict, evidenceBundle: "there", ...fields })).toBe(line)
})
