import { Effect, Layer } from "effect"
import fs from "node:fs"
import path from "node:path"
import { describe, expect, it } from "vitest"
import { WorkLedgerMemory, workLedgerMemory } from "../../../src/evidence/work-ledger/memory.ts"
import { WorkLedger } from "../../../src/kernel/services/work-ledger.ts"
import { scratchFolder } from "../../support/project.ts"
import { freePort } from "../../support/servers.ts"
import { parity } from "../../support/work-events.ts"
import { liveWorkLedger, servedWorkLedger, TOKEN } from "../../support/work-ledger.ts"
import { workLedgerContract } from "./contract/work-ledger.ts"

describe("in memory", () => workLedgerContract(() => WorkLedgerMemory))

describe("on SQLite", () => workLedgerContract(liveWorkLedger))

describe("over HTTP", () =>
  workLedgerContract(() => {
    const root = scratchFolder()
    return Layer.unwrapScoped(
      Effect.map(servedWorkLedger(root), ({ url }) => liveWorkLedger({ workLedger: { url, token: TOKEN } }, root)),
    )
  }))

describe("a work-ledger that cannot be used", () => {
  const append = Effect.flatMap(WorkLedger, (work) => work.append(parity()))
  const failureOf = (layer) => Effect.runPromise(Effect.provide(Effect.flip(append), layer))

  it("is not touched by building its layer", async () => {
    const root = scratchFolder()
    await Effect.runPromise(Effect.scoped(Layer.build(liveWorkLedger({}, root))))
    expect(fs.readdirSync(root)).toEqual([])
  })

  it.each([
    ["postgres://me:hunter2@127.0.0.1:PORT/db", /postgres:\/\/127.0.0.1:\d+\/db: .*ECONNREFUSED/],
    ["postgres://127.0.0.1:PORT/db?user=me&password=hunter2", /ECONNREFUSED/],
    ["postgres://me:12/hunter2@127.0.0.1:PORT/db", /percent-encoded/],
    ["postgres://me:hunter2#@127.0.0.1:PORT/db", /percent-encoded/],
    ["Host=127.0.0.1;Password=hunter2", /is not a `file:`/],
    ["http://me:hunter2@127.0.0.1:PORT", /ECONNREFUSED/],
    ["file:no/such/folder/work.db", /no\/such\/folder\/work.db/],
  ])("says why, and keeps the password to itself: %s", async (template, why) => {
    const url = template.replace("PORT", String(await freePort()))
    const error = await failureOf(liveWorkLedger({ workLedger: { url, token: TOKEN } }))
    expect(error._tag).toBe("WorkLedgerUnavailable")
    expect(error.message).toMatch(why)
    expect(error.message).not.toContain("hunter2")
  })

  it("leaves a file that is no database as it is", async () => {
    const root = scratchFolder()
    fs.writeFileSync(path.join(root, "notes.txt"), "Not a database.\n".repeat(50))
    expect((await failureOf(liveWorkLedger({ workLedger: { url: "file:notes.txt" } }, root))).message).toMatch(
      /not a database/,
    )
    expect(fs.readFileSync(path.join(root, "notes.txt"), "utf8")).toBe("Not a database.\n".repeat(50))
  })

  it("is tried again on the next call", async () => {
    const root = scratchFolder()
    const program = Effect.flip(append).pipe(
      Effect.andThen(() => fs.mkdirSync(path.join(root, "later"))),
      Effect.andThen(append),
    )
    const layer = liveWorkLedger({ workLedger: { url: "file:later/work.db" } }, root)
    expect(await Effect.runPromise(Effect.provide(program, layer))).toEqual({ questions: [] })
  })

  it("can be played by the in-memory layer", async () => {
    expect(await failureOf(workLedgerMemory({ down: true }))).toMatchObject({ _tag: "WorkLedgerUnavailable" })
  })
})
