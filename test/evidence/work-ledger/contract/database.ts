import { it } from "@effect/vitest"
import { Effect } from "effect"
import { expect } from "vitest"
import { parseAddress } from "../../../../src/evidence/work-ledger/address.ts"
import { exportLog } from "../../../../src/evidence/work-ledger/replay/export.ts"
import { openDatabase, openStore } from "../../../../src/evidence/work-ledger/sql/open.ts"
import { scratchFolder } from "../../../support/project.ts"
import { diverged, divergence, INPUTS, parity, promotionRequest } from "../../../support/work-events.ts"

/** What the database holds to by itself, against plain SQL. `freshUrl` gives an empty one. */
export function databaseContract(freshUrl: () => string | Promise<string>) {
  const opened = Effect.gen(function* () {
    const address = yield* parseAddress(yield* Effect.promise(async () => freshUrl()), "/")
    const store = yield* openStore(address, "default")
    const { sql } = yield* openDatabase(address)
    const refusalOf = (statement) => Effect.map(Effect.flip(statement), ({ cause }) => cause.message)
    const insertPromotion = (position, verdictId, tenant = "default") => {
      const body = JSON.stringify({ at: new Date().toISOString(), event: { type: "promotion", ...INPUTS, verdictId } })
      return sql`INSERT INTO work_events VALUES (${tenant}, ${position}, 'direct', ${position}, 'promotion', NULL, 'h', ${body})`
    }
    return { address, store, sql, refusalOf, insertPromotion }
  })

  it.scopedLive("refuses a direct insert of a promotion that the gate would refuse", () =>
    Effect.gen(function* () {
      const { store, sql, refusalOf, insertPromotion } = yield* opened
      const [earlier, later] = [parity(), parity()]
      expect(yield* refusalOf(insertPromotion(1, earlier.verdictId))).toMatch(/gate is closed/)
      for (const event of [earlier, diverged(), later]) yield* store.append(event)
      for (const { verdictId } of [earlier, later]) {
        expect(yield* refusalOf(insertPromotion(4, verdictId))).toMatch(/gate is closed/)
      }
      // Nor can it be put before the divergence, or into the view.
      yield* refusalOf(insertPromotion(2, earlier.verdictId))
      yield* refusalOf(sql`INSERT INTO promotions (tenant, position) VALUES ('default', 4)`)
      expect(yield* sql`SELECT * FROM promotions`).toEqual([])
    }),
  )

  it.scopedLive("takes a promotion only right behind the log's end, citing the verdict, in its own tenant", () =>
    Effect.gen(function* () {
      const { store, sql, refusalOf, insertPromotion } = yield* opened
      const event = parity()
      yield* store.append(event)
      for (const insert of [
        insertPromotion(3, event.verdictId),
        insertPromotion(2, "v-other"),
        insertPromotion(2, event.verdictId, "other"),
      ]) {
        expect(yield* refusalOf(insert)).toMatch(/gate is closed/)
      }
      yield* insertPromotion(2, event.verdictId)
      expect(yield* sql`SELECT unit_id, verdict_id FROM promotions`).toEqual([
        { unit_id: "shop/items", verdict_id: event.verdictId },
      ])
    }),
  )

  it.scopedLive("refuses to change or delete an event or a verdict", () =>
    Effect.gen(function* () {
      const { address, store, sql, refusalOf } = yield* opened
      yield* store.append(diverged())
      const before = yield* store.read({ after: 0, through: 1 })
      for (const table of ["work_events", "verdicts"]) {
        const ownWay = address.kind === "sqlite" ? `REPLACE INTO ${table} SELECT * FROM ${table}` : `TRUNCATE ${table}`
        for (const statement of [`UPDATE ${table} SET position = 9`, `DELETE FROM ${table}`, ownWay]) {
          expect(yield* refusalOf(sql.unsafe(statement))).toMatch(/append-only/)
        }
      }
      expect(yield* store.read({ after: 0, through: 1 })).toEqual(before)
    }),
  )

  it.scopedLive("refuses a schema that a later release wrote", () =>
    Effect.gen(function* () {
      const { address, sql } = yield* opened
      yield* sql`INSERT INTO work_migrations VALUES (2)`
      expect((yield* Effect.flip(openStore(address, "default"))).message).toMatch(/format version 2[^]*Upgrade/)
    }),
  )

  it.scopedLive("projects every fraction and every text exactly, and an export finds a row that was taken out", () =>
    Effect.gen(function* () {
      const { address, store, sql } = yield* opened
      const divergences = ["total", "größe 💶", "tab\t", ""].map((field) => divergence(field))
      for (const parityRate of [35 / 127, 1e-7]) yield* store.append(diverged({ parityRate, divergences }))
      const out = `${scratchFolder()}/backup.ndjson`
      expect((yield* exportLog(store, out)).damage).toBeUndefined()
      yield* sql.unsafe(
        address.kind === "sqlite" ? "DROP TRIGGER verdicts_delete" : "DROP TRIGGER append_only ON verdicts",
      )
      yield* sql`DELETE FROM verdicts WHERE position = 2`
      expect((yield* exportLog(store, out)).damage).toBe("the table verdicts does not hold what events 1 to 2 give")
    }),
  )

  it.scopedLive("an export finds an event that was altered with the triggers off, and spares the last backup", () =>
    Effect.gen(function* () {
      const { address, store, sql } = yield* opened
      for (const event of [parity(), diverged()]) yield* store.append(event)
      yield* store.promote(promotionRequest())
      const out = `${scratchFolder()}/backup.ndjson`
      expect(yield* exportLog(store, out)).toMatchObject({ events: 3, file: out })
      yield* sql.unsafe(
        address.kind === "sqlite" ? "DROP TRIGGER work_events_update" : "DROP TRIGGER append_only ON work_events",
      )
      yield* sql`UPDATE work_events SET body = replace(body, 'DIVERGED', 'PARITY') WHERE position = 2`
      expect(yield* exportLog(store, out)).toMatchObject({
        file: `${out}.damaged`,
        damage: "event 2: it does not match its hash",
      })
    }),
  )
}
