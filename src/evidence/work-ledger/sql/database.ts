import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type * as Effect from "effect/Effect"
import type { ColumnType, Row, Table } from "./tables.ts"

export type Query<A> = Effect.Effect<A, SqlError>

/** The rows for one table, as the parameters that `encode` gave. */
export interface Insertion {
  readonly table: Table
  readonly parameters: ReadonlyArray<Row[string] | Uint8Array>
}

/** Consecutive entries, projected and encoded, so that no such work is done under the lock. */
export interface Batch {
  /** The size of the log that they continue. */
  readonly after: number
  /** The parameters of `MOVE_HEAD` that follow the tenant and `after`. */
  readonly head: readonly [size: number, frontier: string, merkleRoot: string]
  /** The last has to see the rows of the others. */
  readonly insertions: ReadonlyArray<Insertion>
}

/** The SQL in which SQLite and PostgreSQL differ. */
export interface Dialect {
  readonly types: Readonly<Record<ColumnType, string>>
  /** The text at a path in the JSON text that `expression` gives. */
  readonly member: (expression: string, ...path: Array<string>) => string
  /** The texts and integers that the expressions give, none of them null, as one text with tabs between them. */
  readonly tabbed: (expressions: ReadonlyArray<string>) => string
  /** Gives a row if `work_migrations` exists. */
  readonly findMigrations: string
  /** Opens a migration, and keeps any other out until it commits. */
  readonly beforeMigration: ReadonlyArray<string>
  /** An expression that ends its transaction if the writer falls silent, so that it cannot block the others for good. */
  readonly lockDeadline: string
  /** Tells the planner that the tables have grown. */
  readonly analyze: (tables: ReadonlyArray<Table>) => ReadonlyArray<string>
  /** Makes each table refuse every change to its rows. */
  readonly appendOnly: (tables: ReadonlyArray<Table>) => ReadonlyArray<string>
  /** Makes `work_events` refuse a promotion unless `condition` holds of the row `NEW`. */
  readonly promotionGate: (condition: string) => ReadonlyArray<string>
}

export interface Database {
  readonly sql: SqlClient
  readonly dialect: Dialect
  /** Runs statements that have no parameters, at less cost than one by one. */
  readonly script: (statements: ReadonlyArray<string>) => Query<unknown>
  readonly encode: (table: Table, rows: ReadonlyArray<Row>) => Insertion["parameters"]
  /** Moves the head and adds the rows, or gives false if the log is of another size. Call it inside `writing` or `atomic`. */
  readonly extend: (tenant: string, batch: Batch) => Query<boolean>
  /** Sees nothing that is not committed. */
  readonly reading: <A, E>(work: Effect.Effect<A, E>) => Effect.Effect<A, E>
  /** One transaction, durable when it returns. */
  readonly writing: <A, E>(work: Effect.Effect<A, E>) => Effect.Effect<A, E | SqlError>
  /** `writing`, for work that is a single `extend`. */
  readonly atomic: <A>(work: Query<A>) => Query<A>
}

export const APPEND_ONLY = "the work-ledger is append-only"
export const GATE_CLOSED = "the promotion gate is closed"

/** Locks the head, and gives a row if it was where the batch starts. */
export const MOVE_HEAD = `INSERT INTO work_heads VALUES ($1, $3, $4, $5) ON CONFLICT (tenant)
  DO UPDATE SET size = excluded.size, frontier = excluded.frontier, merkle_root = excluded.merkle_root
  WHERE work_heads.size = $2 RETURNING size`

export const columnsOf = (table: Table): Array<string> => Object.keys(table.columns)

/** The end of an INSERT into the table. */
export const onConflict = (table: Table): string => (table.firstWins ? "ON CONFLICT DO NOTHING" : "")
