import * as PgClient from "@effect/sql-pg/PgClient"
import { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import {
  APPEND_ONLY,
  type Batch,
  columnsOf,
  type Database,
  type Dialect,
  GATE_CLOSED,
  MOVE_HEAD,
  onConflict,
} from "./database.ts"
import { binaryArray } from "./postgres-array.ts"

/** Names sort by byte, as in SQLite, whatever the server's locale. */
const TEXT = 'TEXT COLLATE "C"'

/** int8, int2, int4 and float8. No count here comes near 2^53. */
const NUMBER_TYPES = new Set([20, 21, 23, 701])

const TOO_MANY_CONNECTIONS = "53300"

const dialect: Dialect = {
  types: { text: TEXT, "text?": TEXT, integer: "BIGINT", real: "DOUBLE PRECISION" },
  member: (expression, ...path) => `(CAST(${expression} AS json) #>> '{${path.join(",")}}')`,
  tabbed: (expressions) => `concat_ws('\t', ${expressions.join(", ")})`,
  findMigrations: "SELECT 1 WHERE to_regclass('work_migrations') IS NOT NULL",
  beforeMigration: ["SELECT pg_advisory_xact_lock(hashtext('work_migrations'))"],
  lockDeadline: "set_config('idle_in_transaction_session_timeout', '60s', true)",
  analyze: (tables) => tables.map(({ name }) => `ANALYZE (SKIP_LOCKED) ${name} (tenant, position)`),
  appendOnly: (tables) => [
    `CREATE FUNCTION work_append_only() RETURNS trigger LANGUAGE plpgsql
      AS $$ BEGIN RAISE EXCEPTION '${APPEND_ONLY}'; END $$`,
    ...tables.map(
      ({ name }) => `CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ${name}
        FOR EACH STATEMENT EXECUTE FUNCTION work_append_only()`,
    ),
  ],
  // The function keeps its plan, and one made while the tables were small would scan them ever after. With a fixed
  // search path, no temporary table can stand in for `verdicts`.
  promotionGate: (condition) => [
    "SELECT set_config('search_path', quote_ident(current_schema()) || ', pg_temp', true)",
    `CREATE FUNCTION work_promotion_gate() RETURNS trigger LANGUAGE plpgsql
      SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off
      SET search_path FROM CURRENT
      AS $$ BEGIN IF NOT (${condition}) THEN RAISE EXCEPTION '${GATE_CLOSED}'; END IF; RETURN NEW; END $$`,
    `CREATE TRIGGER promotion_gate BEFORE INSERT ON work_events
      FOR EACH ROW WHEN (NEW.type = 'promotion') EXECUTE FUNCTION work_promotion_gate()`,
  ],
}

const ARRAYS = { text: "text[]", "text?": "text[]", integer: "int8[]", real: "float8[]" }

/**
 * A whole batch in one statement, since the server would idle through each round trip. Each column has a parameter.
 * The last insert counts the rows of the others, which makes them run first.
 */
const statementFor = ({ head, insertions }: Batch): string => {
  let parameter = 2 + head.length
  const inserts = insertions.map(({ table }, index) => {
    const values = Object.values(table.columns).map((type) => `unnest($${++parameter}::${ARRAYS[type]})`)
    const earlier = insertions.slice(0, index).map((other) => `(SELECT COUNT(*) FROM into_${other.table.name}) >= 0`)
    return `into_${table.name} AS (
      INSERT INTO ${table.name} (tenant, ${columnsOf(table)}) SELECT $1, ${values} FROM moved
      ${index < insertions.length - 1 ? `${onConflict(table)} RETURNING 1` : `WHERE ${["true", ...earlier].join(" AND ")}`}
    )`
  })
  return `WITH moved AS (${MOVE_HEAD}), ${inserts} SELECT size FROM moved`
}

export const openPostgres = (url: string): Effect.Effect<Database, SqlError, Scope.Scope> =>
  Effect.gen(function* () {
    const client = PgClient.layer({
      url: Redacted.make(url),
      applicationName: "parity-harness",
      connectTimeout: "15 seconds",
      types: { getTypeParser: (oid: number) => (NUMBER_TYPES.has(oid) ? Number : String) } as never,
    })
    const context = yield* Effect.retry(Layer.build(client), {
      while: ({ cause }) => (cause as { code?: string }).code === TOO_MANY_CONNECTIONS,
      schedule: Schedule.spaced("200 millis").pipe(Schedule.jittered, Schedule.upTo("30 seconds")),
    })
    const sql = Context.get(context, PgClient.PgClient)
    return {
      sql,
      dialect,
      script: (statements) => sql.unsafe(statements.join(";\n")),
      encode: (table, rows) => Object.entries(table.columns).map(([column, type]) => binaryArray(rows, column, type)),
      extend: (tenant, batch) => {
        const columns = batch.insertions.flatMap(({ parameters }) => parameters)
        return Effect.map(
          sql.unsafe(statementFor(batch), [tenant, batch.after, ...batch.head, ...columns]),
          (moved) => moved.length > 0,
        )
      },
      atomic: (work) => work,
      reading: (work) => work,
      // The client reports a COMMIT or ROLLBACK on a lost connection as a defect.
      writing: (work) =>
        Effect.catchSomeDefect(sql.withTransaction(work), (defect) =>
          defect instanceof SqlError ? Option.some(Effect.fail(defect)) : Option.none(),
        ),
    }
  })
