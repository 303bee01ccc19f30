import { Effect } from "effect"
import fs from "node:fs"
import path from "node:path"
import { describe, expect, test } from "vitest"
import { filesOf } from "../../../src/evidence/bundle/folder.ts"
import { memoryEvidence } from "../../../src/evidence/bundle/memory.ts"
import { findSelfCheck, attestSelfCheck } from "../../../src/evidence/bundle/self-checks.ts"
import { listBundles, locateBundle } from "../../../src/evidence/bundle/shelf.ts"
import { StorageFailed } from "../../../src/kernel/model/failure.ts"
import { begun, evidenceDesk, judged, written } from "../../support/bundles.ts"
import { scratchFolder } from "../../support/project.ts"
import { evidenceContract } from "./contract.ts"

describe("in memory", () => {
  evidenceContract(() => {
    const { layer } = memoryEvidence()
    return (effect) => Effect.runPromise(Effect.provide(Effect.scoped(effect), layer))
  })

  test("it can be told to fail", async () => {
    const { layer, failWith, bundles } = memoryEvidence()
    const error = new StorageFailed({ action: "write", cause: "full" })
    failWith(error)
    expect(await Effect.runPromise(Effect.provide(Effect.flip(written(await judged())), layer))).toBe(error)
    expect(bundles).toEqual([])
  })
})

describe("on disk", () => {
  evidenceContract(() => evidenceDesk().run)

  const stagedIn = (root: string) =>
    fs.readdirSync(path.join(root, ".harness/staging")).map((name) => path.join(root, ".harness/staging", name))

  test("a bundle has its fixed shape, with no file for each fixture, and leaves nothing staged", async () => {
    const desk = evidenceDesk()
    expect(await filesOf(await desk.bundle())).toEqual([
      "attestation.dsse.json",
      "counterexample.md",
      "diffs/000000.md",
      "diffs/000001.md",
      "diffs/index.md",
      "fixtures/000000.answers.ndjson.gz",
      "fixtures/000000.recorded.ndjson.gz",
      "fixtures/000001.answers.ndjson.gz",
      "fixtures/000001.recorded.ndjson.gz",
      "fixtures/basis.json",
      "lab-manifest.json",
      "normalization-ledger.md",
      "replay-recipe.sh",
      "verdict.json",
    ])
    expect(stagedIn(desk.root)).toEqual([])
  })

  test("a bundle in a folder of the caller's choice is still found and listed", async () => {
    const desk = evidenceDesk()
    const out = path.join(scratchFolder(), "new folder")
    const location = await desk.bundle({}, { out })
    expect(fs.readdirSync(out)).toEqual([path.basename(location)])
    expect(await desk.run(locateBundle(path.basename(location)))).toBe(location)
    expect(await desk.run(listBundles)).toMatchObject([{ location, kind: "folder" }])
  })

  test("a destination that cannot be written fails before any replay", async () => {
    const desk = evidenceDesk()
    fs.writeFileSync(path.join(desk.root, "file"), "")
    const error = await desk.run(Effect.flip(begun(await judged(), { out: path.join(desk.root, "file/out") }, 0)))
    expect(error.message).toMatch(/Could not write to .*file\/out/)
  })

  test("a write that fails behind the replay's back leaves no bundle", async () => {
    const desk = evidenceDesk()
    const run = await judged()
    const { segment, answers, diffs } = run.steps[0]!
    const failing = Effect.gen(function* () {
      const writer = yield* begun(run, {}, 0)
      fs.rmSync(path.join(stagedIn(desk.root)[0]!, "open/diffs"), { recursive: true })
      yield* writer.add(segment, answers, diffs)
      yield* writer.finish(run.report)
    })
    expect(await desk.run(Effect.flip(failing))).toBeInstanceOf(StorageFailed)
    expect(await desk.run(listBundles)).toEqual([])
  })

  test("a torn segment is asked again, and the continued bundle audits", async () => {
    const desk = evidenceDesk()
    await desk.run(begun(await judged(), { resumeKey: "key" }))
    fs.truncateSync(path.join(stagedIn(desk.root)[0]!, "open/fixtures/000001.answers.ndjson.gz"), 30)
    expect((await desk.run(begun(await judged(), { resumeKey: "key" }, 0))).committed).toBe(1)
    expect((await desk.audit(await desk.bundle({}, { resumeKey: "key" }))).result).toBe("holds")
  })

  test("a continued run that stops early keeps none of the later segments", async () => {
    const desk = evidenceDesk()
    await desk.run(begun(await judged(), { resumeKey: "key" }))
    const stopped = await judged({ batches: [], basis: { obstacle: { reason: "LAB_BOOT_FAILED", detail: "down" } } })
    expect((await desk.audit(await desk.run(written(stopped, { resumeKey: "key" })))).result).toBe("holds")
  })

  test("a leftover past the window is swept, not continued", async () => {
    const desk = evidenceDesk()
    await desk.run(begun(await judged(), { resumeKey: "key" }))
    const then = new Date(Date.now() - 16 * 60_000)
    fs.utimesSync(path.join(stagedIn(desk.root)[0]!, "open/fixtures"), then, then)
    expect(await desk.run(listBundles)).toEqual([])
    expect(stagedIn(desk.root)).toEqual([])
  })

  test("a cited self-check moves into fixtures/, and counts in any checkout that trusts its signer", async () => {
    const claim = { adapter: "shop", unit: "items", fixtureSetHash: "sha256:aa", ruleSetHash: "sha256:bb" }
    const desk = evidenceDesk()
    await desk.run(attestSelfCheck(claim))
    expect(fs.existsSync(path.join(desk.root, "fixtures"))).toBe(false)
    const cited = await desk.run(findSelfCheck(claim))
    for (const [trustedKeys, expected] of [
      [[desk.publicKey], cited],
      [[], undefined],
    ]) {
      const checkout = evidenceDesk({ trustedKeys })
      fs.cpSync(path.join(desk.root, "fixtures"), path.join(checkout.root, "fixtures"), { recursive: true })
      expect(await checkout.run(findSelfCheck(claim))).toEqual(expected)
    }
  })
})
