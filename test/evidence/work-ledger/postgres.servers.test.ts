import { Effect } from "effect"
import pg from "pg"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { WorkLedger } from "../../../src/kernel/services/work-ledger.ts"
import { type Postgres, startPostgres } from "../../support/postgres.ts"
import { parity } from "../../support/work-events.ts"
import { liveWorkLedger } from "../../support/work-ledger.ts"
import { databaseContract } from "./contract/database.ts"
import { survivesKill, verifiesAtOnce } from "./contract/processes.ts"
import { workLedgerContract } from "./contract/work-ledger.ts"

let postgres: Postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

describe("as a layer", () => {
  // One database, so that each test also shows that it sees no other tenant.
  let tenants = 0
  workLedgerContract(() => liveWorkLedger({ workLedger: { url: postgres.url, tenant: `tenant-${++tenants}` } }))
})

databaseContract(() => postgres.database())

verifiesAtOnce(() => postgres.database())

const appendAt = (url) =>
  Effect.provide(
    Effect.flatMap(WorkLedger, (work) => work.append(parity())),
    liveWorkLedger({ workLedger: { url } }),
  )

it("migrates once when sixteen connections race", async () => {
  const url = await postgres.database()
  await Effect.runPromise(
    Effect.all(
      Array.from({ length: 16 }, () => appendAt(url)),
      { concurrency: "unbounded" },
    ),
  )
  expect(await postgres.sql("SELECT count(*), max(sequence) FROM work_events", url)).toBe("16|16")
})

it("names a wrong password without printing it", async () => {
  const { message } = await Effect.runPromise(Effect.flip(appendAt(postgres.url.replace(postgres.password, "hunter2"))))
  expect(message).toMatch(/password authentication failed/)
  expect(message).not.toContain("hunter2")
})

survivesKill(async () => {
  const url = await postgres.database()
  const watcher = new pg.Client(url).on("error", () => {})
  await watcher.connect()
  return {
    url,
    // The writer waits at this key, with the projection and earlier events of its batch already in the tables.
    obstruct: () => watcher.query("BEGIN; INSERT INTO work_events VALUES ('bench', 140, 'other', 1, '', NULL, '', '')"),
    isStuck: async () => (await watcher.query("SELECT 1 FROM pg_locks WHERE NOT granted")).rowCount > 0,
    async kill({ done }) {
      await postgres.crash()
      const { code, stdout, stderr } = await done
      expect({ code, stdout }).toEqual({ code: 3, stdout: "" })
      expect(stderr).toMatch(/work-ledger is unavailable/)
      expect(stderr).not.toContain(postgres.password)
      await postgres.start()
    },
  }
})
