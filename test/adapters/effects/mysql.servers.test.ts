import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { startMysql } from "../../support/mysql.ts"
import { databaseContract, rows } from "./database-contract.ts"
import { QUICK, unavailable, watching } from "./watching.ts"

describe.each(["mysql", "mariadb"] as const)("the binlog tap on %s", (engine) => {
  let server: Awaited<ReturnType<typeof startMysql>>
  beforeAll(async () => void (server = await startMysql(engine)))
  afterAll(() => server.stop())

  const open = async () => {
    const { url, sql } = await server.database()
    const table = (name: string, columns: string) => sql(`CREATE TABLE ${name} (${columns})`)
    return { tap: { kind: "mysql", url, ...QUICK }, sql, table }
  }

  it.each([
    ["binlog_format", "STATEMENT", "ROW"],
    ["binlog_row_image", "MINIMAL", "FULL"],
  ])("refuses %s=%s, for the server or for one session", async (name, hiding, needed) => {
    const { tap, sql, table } = await open()
    await table("t", "id INT PRIMARY KEY, n INT")
    await sql(`INSERT INTO t VALUES (1, 1); SET GLOBAL ${name} = '${hiding}'`)
    const refusal = await watching({ db: tap }).catch((error) => error)
    await sql(`SET GLOBAL ${name} = '${needed}'`)
    expect(refusal).toMatchObject(unavailable(new RegExp(`${name} is ${hiding}.*Set it to '${needed}'`)))

    const watch = await watching({ db: tap })
    const step = watch.step(() => sql(`SET SESSION ${name} = '${hiding}'; /* app */ UPDATE t SET n = 2`))
    await expect(step).rejects.toMatchObject(unavailable(new RegExp(`${name} other than ${needed}`)))
  })

  it("says so when a foreign key changes rows behind the binlog, unless a reset did it", async () => {
    const { tap, sql, table } = await open()
    await table("parent", "id INT PRIMARY KEY, n INT")
    await table("child", "id INT, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE")
    await sql("INSERT INTO parent VALUES (1, 0), (2, 0); INSERT INTO child VALUES (1), (2)")
    const watch = await watching({ db: { ...tap, tables: ["child"] } })
    await sql("DELETE FROM parent WHERE id = 1")
    await watch.discard()
    expect(await watch.step(() => sql("UPDATE parent SET n = 1"))).toEqual([])
    await expect(watch.step(() => sql("DELETE FROM parent"))).rejects.toMatchObject(unavailable(/from parent to child/))
  })

  it("reads on into the next log file, beside another tap, and leaves other databases alone", async () => {
    const [{ tap, sql, table }, elsewhere] = [await open(), await open()]
    await table("t", "id BIGINT UNSIGNED PRIMARY KEY, size ENUM('s', 'm')")
    await sql("CREATE TABLE plain (n INT) ENGINE = MyISAM")
    await elsewhere.table("t", "id INT")
    const [watch, other] = [await watching({ db: tap }), await watching({ db: tap })]
    const seen = await watch.step(async () => {
      await elsewhere.sql("INSERT INTO t VALUES (1); TRUNCATE t")
      await sql(
        "FLUSH LOGS; INSERT INTO t VALUES (18446744073709551615, 'm'); INSERT INTO plain VALUES (1); FLUSH LOGS",
      )
    }, [])
    expect(rows(seen)).toEqual([
      'plain {"operation":"insert","after":{"n":1}}',
      't {"operation":"insert","after":{"id":18446744073709551615,"size":"m"}}',
    ])
    expect(await other.drain()).toEqual(seen)
  })

  databaseContract({
    open,
    types: { bytes: "BLOB", instant: "TIMESTAMP(3)", local: "DATETIME", double: "DOUBLE", float: "FLOAT" },
    bytes: (hex) => `X'${hex}'`,
    stop: () => server.stop(),
  })
})
