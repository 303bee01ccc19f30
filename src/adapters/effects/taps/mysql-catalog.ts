import type { Connection } from "mysql2/promise"

export interface MysqlTable {
  readonly columns: Array<string>
  readonly key: Array<string>
  /** MariaDB's JSON is LONGTEXT with a check, and its binlog shows only the text. */
  readonly json: Array<string>
  /** The tables that InnoDB changes along with this one, by a foreign key, without logging it. */
  readonly cascades: Array<{
    readonly child: string
    readonly column: string
    readonly onDelete: boolean
    readonly onUpdate: boolean
  }>
}

export type Catalog = ReadonlyMap<string, MysqlTable>

export const select = async <Column extends string>(
  connection: Connection,
  sql: string,
): Promise<Array<Record<Column, string>>> => (await connection.query(sql))[0] as Array<Record<Column, string>>

const acts = (rule: string): boolean => rule === "CASCADE" || rule.startsWith("SET")

export const readCatalog = async (connection: Connection): Promise<Catalog> => {
  const tables = new Map<string, MysqlTable>()
  const columns = await select<"t" | "c">(
    connection,
    "SELECT table_name t, column_name c FROM information_schema.columns WHERE table_schema = DATABASE()",
  )
  for (const { t, c } of columns) {
    if (!tables.has(t)) tables.set(t, { columns: [], key: [], json: [], cascades: [] })
    tables.get(t)!.columns.push(c)
  }
  const keys = await select<"t" | "c">(
    connection,
    `SELECT table_name t, column_name c FROM information_schema.key_column_usage
     WHERE table_schema = DATABASE() AND constraint_name = 'PRIMARY' ORDER BY ordinal_position`,
  )
  for (const { t, c } of keys) tables.get(t)?.key.push(c)
  const references = await select<"child" | "parent" | "c" | "d" | "u">(
    connection,
    `SELECT r.table_name child, r.referenced_table_name parent, k.referenced_column_name c, delete_rule d, update_rule u
     FROM information_schema.referential_constraints r JOIN information_schema.key_column_usage k
       ON k.constraint_name = r.constraint_name AND k.table_name = r.table_name
     WHERE r.constraint_schema = DATABASE() AND k.table_schema = DATABASE()`,
  )
  for (const { child, parent, c, d, u } of references) {
    tables.get(parent)?.cascades.push({ child, column: c, onDelete: acts(d), onUpdate: acts(u) })
  }
  const [server] = await select<"version">(connection, "SELECT VERSION() version")
  if (server!.version.includes("MariaDB")) {
    const checks = await select<"t" | "clause">(
      connection,
      "SELECT table_name t, check_clause clause FROM information_schema.check_constraints WHERE constraint_schema = DATABASE()",
    )
    for (const { t, clause } of checks) {
      const column = /^json_valid\(`(.+)`\)$/.exec(clause)?.[1]
      if (column !== undefined) tables.get(t)?.json.push(column)
    }
  }
  return tables
}

const NEEDED: Readonly<Record<string, string>> = {
  log_bin: "ON",
  binlog_format: "ROW",
  binlog_row_image: "FULL",
  binlog_row_value_options: "",
  binlog_transaction_compression: "OFF",
}

/** Refuses a server whose binlog would leave changes out. */
export const requireFullBinlog = async (connection: Connection, database: string): Promise<void> => {
  const names = Object.keys(NEEDED).map((name) => `'${name}'`)
  const variables = await select<"Variable_name" | "Value">(
    connection,
    `SHOW GLOBAL VARIABLES WHERE Variable_name IN (${names.join()})`,
  )
  for (const { Variable_name: name, Value: value } of variables) {
    if (value !== NEEDED[name]) throw new Error(`${name} is ${value}, which hides changes. Set it to '${NEEDED[name]}'`)
  }
  const [status] = await select<"Binlog_Do_DB" | "Binlog_Ignore_DB">(connection, "SHOW MASTER STATUS").catch(
    // MySQL 8.4 renamed the statement.
    (error: { code?: string }) =>
      error.code === "ER_PARSE_ERROR" ? select(connection, "SHOW BINARY LOG STATUS") : Promise.reject(error),
  )
  const { Binlog_Do_DB: only = "", Binlog_Ignore_DB: ignored = "" } = status!
  if ((only !== "" && !only.split(",").includes(database)) || ignored.split(",").includes(database)) {
    throw new Error(`binlog-do-db or binlog-ignore-db keeps ${database} out of the binlog`)
  }
}
