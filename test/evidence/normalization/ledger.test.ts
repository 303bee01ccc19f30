import { Effect, Layer } from "effect"
import fs from "node:fs"
import { describe, expect, it } from "vitest"
import {
  NormalizationLedger,
  NormalizationLedgerLive,
  normalizationLedgerMemory,
  type RuleSpec,
} from "../../../src/index.ts"
import { scratchFolder } from "../../support/project.ts"
import { workspaceAt } from "../../support/settings.ts"

const by = { reason: "noise", author: "test" }
const spec = (name: string, more: Partial<RuleSpec> = {}) => ({
  field: `response.body.${name}`,
  kind: "tolerance" as const,
  within: "1",
  checkedAgainst: ["items"],
  ...more,
})
const onDisk = (root: string) => Layer.provide(NormalizationLedgerLive, workspaceAt(root))
const open = (layer: Layer.Layer<NormalizationLedger>) => Effect.runPromise(Effect.provide(NormalizationLedger, layer))
const run = Effect.runPromise

describe.each([
  ["in memory", normalizationLedgerMemory],
  ["on disk", () => onDisk(scratchFolder())],
])("a normalization ledger %s", (_, layer) => {
  it("supersedes and retires by new entries, and still gives every earlier version", async () => {
    const ledger = await open(layer())
    await run(ledger.add("shop", [spec("a"), spec("b")], by))
    const first = await run(ledger.rules("shop"))
    expect(await run(ledger.add("shop", [spec("a", { within: "2" })], by))).toMatchObject([
      { id: "tolerance-3", supersedes: "tolerance-1" },
    ])
    await run(ledger.retire("shop", "response.body.b", by))
    expect(await run(ledger.rules("shop"))).toMatchObject({
      version: 4,
      rules: [{ id: "tolerance-3", within: "2", ...by }],
    })
    expect(await run(ledger.rules("shop", 2))).toEqual(first)
    expect((await run(ledger.rules("other"))).rules).toEqual([])
  })

  it("refuses an empty reason, an unsound rule, an unknown rule and a version to come", async () => {
    const ledger = await open(layer())
    await expect(run(ledger.add("shop", [spec("a")], { ...by, reason: " " }))).rejects.toThrow("needs a reason")
    await expect(run(ledger.add("shop", [spec("a"), spec("b", { within: "wide" })], by))).rejects.toThrow("--within")
    await expect(run(ledger.retire("shop", "id-1", by))).rejects.toThrow("No rule")
    await expect(run(ledger.rules("shop", 1))).rejects.toThrow("no version 1")
  })

  it("loses no entry to writers that race", async () => {
    const ledger = await open(layer())
    await Promise.all(["a", "b", "c", "d"].map((name) => run(ledger.add("shop", [spec(name)], by))))
    expect((await run(ledger.rules("shop"))).rules).toHaveLength(4)
  })
})

describe("the file", () => {
  async function after(edit: (text: string) => string) {
    const root = scratchFolder()
    const ledger = await open(onDisk(root))
    await run(ledger.add("shop", [spec("a"), spec("b")], by))
    const file = `${root}/fixtures/shop/normalization-ledger.jsonl`
    fs.writeFileSync(file, edit(fs.readFileSync(file, "utf8")))
    return run(ledger.rules("shop"))
  }

  it("survives a checkout with other line endings", async () => {
    expect((await after((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`)).version).toBe(2)
  })

  it("shows an edited entry, a lost last one and an emptied file", async () => {
    await expect(after((text) => text.replace('"within":"1"', '"within":"9"'))).rejects.toThrow(
      "entry 1 does not match",
    )
    await expect(after((text) => text.replace(/[^\n]*\n$/, ""))).rejects.toThrow("edited by hand")
    await expect(after(() => "")).rejects.toThrow("edited by hand")
  })

  it("is refused with advice when a later release wrote it", async () => {
    await expect(after((text) => text.replace('"formatVersion":1', '"formatVersion":2'))).rejects.toThrow("Upgrade")
  })
})
