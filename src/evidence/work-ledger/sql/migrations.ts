import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { type InvalidInput, newerFormat } from "../../../kernel/model/failure.ts"
import type { Database, Dialect, Query } from "./database.ts"
import { gateIsOpen, promotionColumns } from "./gate.ts"
import { type Table, TABLES } from "./tables.ts"

const create = ({ types }: Dialect, { name, columns, key, unique = [], indexes = {} }: Table): Array<string> => [
  `CREATE TABLE ${name} (${[
    ...Object.entries({ tenant: "text" as const, ...columns }).map(
      ([column, type]) => `${column} ${types[type]}${type.endsWith("?") ? "" : " NOT NULL"}`,
    ),
    `PRIMARY KEY (tenant, ${key})`,
    ...unique.map((on) => `UNIQUE (tenant, ${on})`),
  ].join(", ")})`,
  ...Object.entries(indexes).map(
    ([index, { on, where }]) =>
      `CREATE INDEX ${name}_${index} ON ${name} (tenant, ${on})${where === undefined ? "" : ` WHERE ${where}`}`,
  ),
]

/** The statements of each version, in order. */
const MIGRATIONS: ReadonlyArray<(dialect: Dialect) => ReadonlyArray<string>> = [
  (dialect) => [
    `CREATE TABLE work_heads (
      tenant TEXT PRIMARY KEY, size ${dialect.types.integer} NOT NULL, frontier TEXT NOT NULL, merkle_root TEXT NOT NULL
    )`,
    ...TABLES.flatMap((table) => create(dialect, table)),
    `CREATE VIEW promotions AS
      SELECT tenant, position, ${promotionColumns(dialect, "body")},
        ${dialect.member("body", "event", "verdictId")} AS verdict_id
      FROM work_events WHERE type = 'promotion'`,
    ...dialect.appendOnly(TABLES),
    ...dialect.promotionGate(gateIsOpen(dialect)),
  ],
]

const versionOf = ({ sql, dialect }: Database): Query<number> =>
  Effect.gen(function* () {
    if ((yield* sql.unsafe(dialect.findMigrations)).length === 0) return 0
    const [row] = yield* sql<{ version: number | null }>`SELECT MAX(version) AS version FROM work_migrations`
    return row?.version ?? 0
  })

/** Brings the schema up to date. Of several processes that race, one migrates and the others find it done. */
export const migrate = (database: Database): Effect.Effect<void, SqlError | InvalidInput> => {
  const { script, dialect } = database
  const upgrade = Effect.gen(function* () {
    yield* script([
      ...dialect.beforeMigration,
      "CREATE TABLE IF NOT EXISTS work_migrations (version INTEGER PRIMARY KEY)",
    ])
    for (let version = yield* versionOf(database); version < MIGRATIONS.length; version++) {
      yield* script([...MIGRATIONS[version]!(dialect), `INSERT INTO work_migrations VALUES (${version + 1})`])
    }
  })
  return Effect.gen(function* () {
    const version = yield* database.reading(versionOf(database))
    if (version > MIGRATIONS.length) return yield* newerFormat("Its schema", version, MIGRATIONS.length)
    if (version < MIGRATIONS.length) yield* database.writing(upgrade)
  })
}
