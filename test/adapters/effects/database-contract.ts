import { expect, it } from "vitest"
import { memoryTap } from "../../../src/adapters/effects/memory.ts"
import type { RawSideEffect } from "../../../src/kernel/model/raw.ts"
import { QUICK, shown, unavailable, watching } from "./watching.ts"

export interface Database {
  tap: object
  /** Runs in one session. */
  sql: (text: string) => Promise<unknown>
  /** Makes a table that the tap can watch. */
  table: (name: string, columns: string) => Promise<unknown>
}

export interface Engine {
  open: () => Promise<Database>
  types: { bytes: string; instant: string; local: string; double: string; float: string }
  bytes: (hex: string) => string
  stop: () => unknown
}

export const rows = (effects: ReadonlyArray<RawSideEffect>) =>
  effects.map(({ name, attributes }) => `${name} ${attributes}`)

/** What every tap on a database does, down to the spelling. The last test stops the server. */
export function databaseContract({ open, types, bytes, stop }: Engine) {
  const orders = async (more = {}) => {
    const database = await open()
    await database.table("orders", "id INT PRIMARY KEY, state VARCHAR(20)")
    await database.table("notes", "note VARCHAR(20)")
    return { ...database, watch: await watching({ db: { ...database.tap, ...QUICK, ...more } }) }
  }

  it("spells every kind of value one way", async () => {
    const { tap, sql, table } = await open()
    await table(
      "kinds",
      `id BIGINT PRIMARY KEY, total DECIMAL(30,10), paid BOOLEAN, name TEXT, code CHAR(5), nothing INT, word TEXT,
       at ${types.instant} NULL, seen ${types.local}, day DATE, clock TIME(3), doc JSON, kept TEXT,
       raw ${types.bytes}, plain ${types.bytes}, ratio ${types.double}, rough ${types.float}, flags BIT(4)`,
    )
    const watch = await watching({ db: { ...tap, ...QUICK, json: ["kinds.kept"] } })
    const seen = await watch.step(() =>
      sql(`INSERT INTO kinds VALUES (9007199254740993, -12345678901234567890.0000000001, TRUE, 'it''s a[b]:é 😀\n', 'ab',
        NULL, 'null', '2024-02-29 23:59:58.12', '2024-01-01 00:00:00', '2024-02-29', '01:02:03.5',
        '{"n": 9007199254740993}', '[1.50]', ${bytes("00ff")}, ${bytes("6869")}, 0.1, 0.1, B'0101')`),
    )
    expect(rows(seen)).toEqual([
      'kinds {"operation":"insert","after":{"id":9007199254740993,"total":-12345678901234567890.0000000001,"paid":1,' +
        '"name":"it\'s a[b]:é 😀\\n","code":"ab","nothing":null,"word":"null","at":"2024-02-29T23:59:58.120000Z",' +
        '"seen":"2024-01-01T00:00:00.000000Z","day":"2024-02-29","clock":"01:02:03.500000","doc":{"n": 9007199254740993},' +
        '"kept":[1.50],"raw":"sha256:06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8","plain":"hi",' +
        '"ratio":0.1,"rough":0.1,"flags":5}}',
    ])
  })

  it("reports what was committed by the time a step ends, and nothing else", async () => {
    const { sql, watch } = await orders()
    const changes = async (text: string) => rows(await watch.step(() => sql(text), []))
    expect(await changes("BEGIN; INSERT INTO orders VALUES (9, 'x'); ROLLBACK")).toEqual([])
    expect(await changes("BEGIN; INSERT INTO orders VALUES (1, 'new'); UPDATE orders SET state = NULL")).toEqual([])
    expect(await changes("SAVEPOINT s; INSERT INTO orders VALUES (8, 'x'); ROLLBACK TO SAVEPOINT s; COMMIT")).toEqual([
      'orders {"operation":"insert","after":{"id":1,"state":null}}',
    ])
    expect(await changes("UPDATE orders SET state = NULL")).toEqual([])
    expect(await changes("UPDATE orders SET state = 'paid'")).toEqual([
      'orders {"operation":"update","after":{"id":1,"state":"paid"}}',
    ])
    expect(await changes("UPDATE orders SET id = 2")).toEqual([
      'orders {"operation":"update","before":{"id":1},"after":{"id":2,"state":"paid"}}',
    ])
    expect(await changes("DELETE FROM orders")).toEqual(['orders {"operation":"delete","before":{"id":2}}'])
    expect(await changes("INSERT INTO notes VALUES ('a'), ('a')")).toHaveLength(2)
    expect(await changes("DELETE FROM notes")).toEqual(
      Array(2).fill('notes {"operation":"delete","before":{"note":"a"}}'),
    )
    expect(await changes("TRUNCATE TABLE notes")).toEqual(['notes {"operation":"truncate"}'])
  })

  it("maps tables and columns, and watches only those it is told to", async () => {
    const rename = { orders: "purchases", "orders.state": "status" }
    const { sql, watch } = await orders({ tables: ["orders"], rename })
    const seen = await watch.step(() => sql("INSERT INTO notes VALUES ('a'); INSERT INTO orders VALUES (1, 'new')"))
    expect(rows(seen)).toEqual(['purchases {"operation":"insert","after":{"id":1,"status":"new"}}'])
  })

  it("follows a reset that makes tables anew, and forgets what it wrote", async () => {
    const { sql, table, watch } = await orders()
    await sql("DROP TABLE orders")
    await table("orders", "id INT PRIMARY KEY, state VARCHAR(20)")
    await table("later", "n INT PRIMARY KEY, m INT")
    await sql("INSERT INTO later VALUES (1, 2)")
    await watch.discard()
    expect(rows(await watch.step(() => sql("DELETE FROM later")))).toEqual([
      'later {"operation":"delete","before":{"n":1}}',
    ])
  })

  it("sees whether an event was queued in the transaction of its change", async () => {
    const { tap, sql, table } = await open()
    await table("orders", "id INT PRIMARY KEY")
    await sql("CREATE TABLE outbox (topic TEXT, payload JSON, sent INT)")
    const bus = memoryTap()
    const outbox = { table: "outbox", destination: "topic", payload: "payload", publishedOn: ["bus"] }
    const watch = await watching({ db: { ...tap, ...QUICK, outbox }, bus: { kind: "custom", tap: bus } })
    const queue = `INSERT INTO outbox VALUES ('/topic/made', '{"bb":1,"a":2}', 0)`
    const contract = async (text: string) => {
      const seen = await watch.step(async () => {
        await sql(text)
        bus.send({ destination: "made", body: '{"bb":1,"a":2}' })
        await sql("UPDATE outbox SET sent = 1")
      })
      return shown(seen).filter(({ at }) => at.includes("outbox"))
    }
    const kept = { at: "outbox made", timesQueued: 1, timesPublished: 1, publishedBeforeCommit: false }
    expect(await contract(`BEGIN; INSERT INTO orders VALUES (1); ${queue}; COMMIT`)).toMatchObject([
      { ...kept, sameTransaction: true, committedWith: ["orders"] },
    ])
    expect(await contract(`BEGIN; INSERT INTO orders VALUES (2); COMMIT; ${queue}`)).toMatchObject([
      { ...kept, sameTransaction: false },
    ])
  })

  it("refuses a table or an outbox column that is not there", async () => {
    await expect(orders({ tables: ["ordres"] })).rejects.toMatchObject(unavailable(/no table ordres/))
    const outbox = { table: "notes", destination: "note", payload: "body", publishedOn: ["db"] }
    await expect(orders({ outbox })).rejects.toMatchObject(unavailable(/notes has no column body/))
  })

  it("is unavailable, and never silent, once the server has stopped", async () => {
    const { tap, watch } = await orders()
    await expect(watch.step(stop)).rejects.toMatchObject(unavailable(/legacy tap db dropped/))
    await expect(watching({ db: tap })).rejects.toMatchObject(unavailable(/could not attach: \S/))
  })
}
