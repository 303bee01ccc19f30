import * as LibsqlClient from "@effect/sql-libsql/LibsqlClient"
import { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { APPEND_ONLY, columnsOf, type Database, type Dialect, GATE_CLOSED, onConflict, type Query } from "./database.ts"
import type { Table } from "./tables.ts"

const BUSY_TIMEOUT_MS = 60_000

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

/** `url` is a `file:` URL, or `:memory:`. */
export const openSqlite = (url: string): Effect.Effect<Database, SqlError, Scope.Scope> =>
  Effect.gen(function* () {
    const context = yield* Layer.build(LibsqlClient.layer({ url })).pipe(
      // The client has no error of its own for a file that does not open.
      Effect.catchAllDefect((cause) => new SqlError({ cause })),
    )
    const sql = Context.get(context, LibsqlClient.LibsqlClient)
    const connection = yield* sql.reserve
    const script = (statements: ReadonlyArray<string>): Query<void> =>
      Effect.forEach(statements, (statement) => connection.executeRaw(statement, []), { discard: true })
    yield* script([`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`])
    const alone = (yield* Effect.makeSemaphore(1)).withPermits(1)
    return {
      sql,
      dialect,
      script,
      encode: (table, rows) => {
        const columns = columnsOf(table)
        return [JSON.stringify(rows.map((row) => columns.map((column) => row[column])))]
      },
      insert: (tenant, insertions) =>
        Effect.forEach(insertions, ({ table, parameters }) => {
          const columns = columnsOf(table)
          const values = columns.map((_, index) => `value ->> ${index}`)
          const statement = `INSERT INTO ${table.name} (tenant, ${columns.join(", ")})
            SELECT ?, ${values.join(", ")} FROM json_each(?) WHERE true ${onConflict(table)}`
          return sql.unsafe(statement, [tenant, ...parameters])
        }),
      reading: alone,
      // The client's own transactions each take a new connection, which has lost the busy timeout.
      writing: (work) =>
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
        ),
    }
  })
