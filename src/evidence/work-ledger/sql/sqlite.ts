import * as LibsqlClient from "@effect/sql-libsql/LibsqlClient"
import { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { messageOf } from "../../../kernel/model/failure.ts"
import {
  APPEND_ONLY,
  columnsOf,
  type Database,
  type Dialect,
  GATE_CLOSED,
  MOVE_HEAD,
  onConflict,
  type Query,
} from "./database.ts"
import type { Row, Table } from "./tables.ts"

const BUSY_TIMEOUT_MS = 60_000

/** A limit, and not what it starts with. The default has no room for the index pages that one batch changes. */
const CACHE_KIB = 64 * 1024

/** SQLite binds 32,766 values at most. */
const ROWS_IN_A_STATEMENT = 1000

const refuse = (name: string, when: string, message: string): string =>
  `CREATE TRIGGER ${name} BEFORE ${when} BEGIN SELECT RAISE(ABORT, '${message}'); END`

/** INSERT OR REPLACE deletes the row in its way without firing a trigger on DELETE. */
const wouldReplace = ({ name, key, unique = [] }: Table): string =>
  [key, ...unique]
    .map((columns) => `tenant, ${columns}`)
    .map((columns) => `EXISTS (SELECT 1 FROM ${name} WHERE (${columns}) = (${columns.replace(/\w+/g, "NEW.$&")}))`)
    .join(" OR ")

const dialect: Dialect = {
  types: { text: "TEXT", "text?": "TEXT", integer: "INTEGER", real: "REAL" },
  member: (expression, ...path) => `(${expression} ->> '$.${path.join(".")}')`,
  tabbed: (expressions) => expressions.join(" || '\t' || "),
  findMigrations: "SELECT 1 FROM sqlite_schema WHERE name = 'work_migrations'",
  beforeMigration: [],
  lockDeadline: "NULL",
  analyze: () => [],
  appendOnly: (tables) =>
    tables.flatMap((table) => [
      refuse(`${table.name}_update`, `UPDATE ON ${table.name}`, APPEND_ONLY),
      refuse(`${table.name}_delete`, `DELETE ON ${table.name}`, APPEND_ONLY),
      ...(table.firstWins
        ? []
        : [refuse(`${table.name}_replace`, `INSERT ON ${table.name} WHEN ${wouldReplace(table)}`, APPEND_ONLY)]),
    ]),
  promotionGate: (condition) => [
    refuse("promotion_gate", `INSERT ON work_events WHEN NEW.type = 'promotion' AND NOT (${condition})`, GATE_CLOSED),
  ],
}

/** Values are bound, since SQLite's reading of a decimal can miss the nearest double. */
const encode: Database["encode"] = (table, rows) => {
  const columns = columnsOf(table)
  const values: Array<Row[string]> = []
  for (const row of rows) for (const column of columns) values.push(row[column]!)
  return values
}

/** The first parameter is the tenant. */
const statementFor = (table: Table, rows: number): string => {
  const columns = columnsOf(table)
  const values = Arr.replicate(`(${columns.map(() => "?")})`, rows)
  return `INSERT INTO ${table.name} (tenant, ${columns}) SELECT ?, * FROM (VALUES ${values}) WHERE true ${onConflict(table)}`
}

/** `url` is a `file:` URL, or `:memory:`. */
export const openSqlite = (url: string): Effect.Effect<Database, SqlError, Scope.Scope> =>
  Effect.gen(function* () {
    const context = yield* Layer.build(LibsqlClient.layer({ url })).pipe(
      // For a file that does not open, the client has no error of its own, and no words but SQLITE_CANTOPEN's number.
      Effect.catchAllDefect(
        (cause) =>
          new SqlError({
            cause: messageOf(cause).endsWith(': 14")') ? "its folder is missing, or it may not be opened" : cause,
          }),
      ),
    )
    const sql = Context.get(context, LibsqlClient.LibsqlClient)
    const connection = yield* sql.reserve
    const script = (statements: ReadonlyArray<string>): Query<void> =>
      Effect.forEach(statements, (statement) => connection.executeRaw(statement, []), { discard: true })
    yield* script([`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`, `PRAGMA cache_size = -${CACHE_KIB}`])
    const alone = (yield* Effect.makeSemaphore(1)).withPermits(1)
    // The client's own transactions each take a new connection, which has lost the busy timeout.
    const writing: Database["writing"] = (work) =>
      alone(
        Effect.uninterruptible(
          Effect.andThen(
            script(["BEGIN IMMEDIATE"]),
            work.pipe(
              Effect.tap(script(["COMMIT"])),
              // After some errors SQLite has rolled back by itself.
              Effect.onError(() => Effect.ignore(script(["ROLLBACK"]))),
            ),
          ),
        ),
      )
    const extend: Database["extend"] = (tenant, { after, head, insertions }) =>
      Effect.gen(function* () {
        if ((yield* sql.unsafe(MOVE_HEAD.replaceAll("$", "?"), [tenant, after, ...head])).length === 0) return false
        for (const { table, parameters } of insertions) {
          const { length } = columnsOf(table)
          for (const values of Arr.chunksOf(parameters, length * ROWS_IN_A_STATEMENT))
            yield* sql.unsafe(statementFor(table, values.length / length), [tenant, ...values])
        }
        return true
      })
    return { sql, dialect, script, encode, extend, reading: alone, writing, atomic: writing }
  })
