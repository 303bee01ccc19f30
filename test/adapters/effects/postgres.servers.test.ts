import pg from "pg"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { type Postgres, startPostgres } from "../../support/postgres.ts"
import { databaseContract, rows } from "./database-contract.ts"
import { QUICK, shown, unavailable, watching } from "./watching.ts"

let server: Postgres
beforeAll(async () => {
  // None of these may change what the tap reports.
  const settings = { synchronous_commit: "off", wal_writer_delay: "10s", TimeZone: "Asia/Tokyo", DateStyle: "German" }
  server = await startPostgres({ logical: true, settings: { ...settings, fsync: "off" } })
})
afterAll(() => server.stop())

const open = async () => {
  const url = await server.database()
  const session = new pg.Client(url).on("error", () => {})
  await session.connect()
  onTestFinished(() => session.end())
  const sql = (text: string) => session.query(text)
  await sql("SET TimeZone = 'UTC'")
  const table = (name: string, columns: string) =>
    sql(`CREATE TABLE ${name} (${columns}); ALTER TABLE ${name} REPLICA IDENTITY FULL`)
  return { tap: { kind: "postgres", url, ...QUICK }, sql, table }
}

describe("the logical decoding tap on PostgreSQL", () => {
  it("refuses a server that does not log rows", async () => {
    const plain = await startPostgres()
    onTestFinished(plain.stop)
    await expect(watching({ db: { kind: "postgres", url: plain.url } })).rejects.toMatchObject(
      unavailable(/wal_level is replica/),
    )
  })

  it("refuses tables whose changes the log would hide, with the statement that mends them", async () => {
    const { tap, sql } = await open()
    await sql("CREATE UNLOGGED TABLE t (id INT PRIMARY KEY, n INT)")
    await expect(watching({ db: tap })).rejects.toMatchObject(unavailable(/ALTER TABLE public.t SET LOGGED/))
    await sql("ALTER TABLE t SET LOGGED")
    await expect(watching({ db: tap })).rejects.toMatchObject(unavailable(/ALTER TABLE public.t REPLICA IDENTITY FULL/))
    await sql("ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t VALUES (1, 1)")
    const watch = await watching({ db: tap })
    const step = watch.step(() => sql("ALTER TABLE t REPLICA IDENTITY DEFAULT; UPDATE t SET n = 2"))
    await expect(step).rejects.toMatchObject(unavailable(/cannot see all.*REPLICA IDENTITY FULL/))
  })

  it("reads odd names, domains, arrays, partitions and values stored out of line", async () => {
    const { tap, sql, table } = await open()
    await sql("CREATE SCHEMA shop; CREATE DOMAIN cents AS BIGINT; CREATE TABLE parts (n INT) PARTITION BY LIST (n)")
    await sql("CREATE TABLE part1 PARTITION OF parts DEFAULT; ALTER TABLE part1 REPLICA IDENTITY FULL")
    await table('shop."Odd: ""T"""', '"a [b]: c" cents PRIMARY KEY, tags TEXT[], big TEXT, "order" NUMERIC')
    await sql(`ALTER TABLE shop."Odd: ""T""" ALTER big SET STORAGE EXTERNAL`)
    await sql(`INSERT INTO shop."Odd: ""T""" VALUES (5, '{x,"y z"}', repeat('x', 9000), 1)`)
    const watch = await watching({ db: tap })
    const seen = await watch.step(() =>
      sql(`UPDATE shop."Odd: ""T""" SET "order" = 'NaN'; INSERT INTO parts VALUES (1)`),
    )
    expect(rows(seen)[0]).toBe('parts {"operation":"insert","after":{"n":1}}')
    expect(shown(seen)[1]).toMatchObject({
      at: 'rows shop.Odd: "T"',
      after: { "a [b]: c": 5, tags: '{x,"y z"}', big: "x".repeat(9000), order: "NaN" },
    })
  })

  it("leaves no slot behind", async () => {
    const { tap, table } = await open()
    await table("t", "n INT")
    const slots = () => server.sql("SELECT count(*) FROM pg_replication_slots")
    const watch = await watching({ db: tap })
    await expect.poll(slots).toBe("1")
    await watch.close()
    await expect.poll(slots).toBe("0")
  })

  databaseContract({
    open,
    types: { bytes: "BYTEA", instant: "TIMESTAMPTZ", local: "TIMESTAMP", double: "FLOAT8", float: "REAL" },
    bytes: (hex) => `'\\x${hex}'`,
    stop: () => server.crash(),
  })
})
