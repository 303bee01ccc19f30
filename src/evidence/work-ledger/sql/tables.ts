/** A trailing `?` allows null. Flags are integers, so that both databases give the same rows back. */
export type ColumnType = "text" | "text?" | "integer" | "real"

/** An append-only table. Besides `columns` it has `tenant`, with which every key and index starts. */
export interface Table {
  readonly name: string
  /** `position` is that of the entry which the row comes from. */
  readonly columns: Readonly<Record<string, ColumnType>>
  readonly key: string
  readonly unique?: ReadonlyArray<string>
  /** A row that repeats a unique value is dropped, not refused. */
  readonly firstWins?: boolean
  readonly indexes?: Readonly<Record<string, { readonly on: string; readonly where?: string }>>
}

/** Those that are projected from an event's body, like the rows of the other tables. */
export const EVENT_COLUMNS = {
  position: "integer",
  chain: "text",
  sequence: "integer",
  type: "text",
  retry_key: "text?",
} as const

export const EVENTS = {
  name: "work_events",
  columns: { ...EVENT_COLUMNS, hash: "text", body: "text" },
  key: "position",
  unique: ["chain, sequence", "retry_key"],
} as const satisfies Table

export const PROJECTIONS = [
  {
    name: "verdicts",
    columns: {
      position: "integer",
      unit_id: "text",
      adapter: "text",
      verdict_id: "text",
      verdict: "text",
      unverifiable_reason: "text?",
      parity_rate: "real",
      threshold: "real",
      declared_threshold: "real",
      evidence_bundle_url: "text",
      self_check_passed: "integer",
      verified_at: "text",
      harness_version: "text",
      candidate_hash: "text",
      fixture_set_hash: "text?",
      rule_set_hash: "text",
      config_hash: "text",
      candidate_changed: "integer",
      diverged: "integer",
      stale_at: "text?",
      duration_ms: "real",
      oracles: "integer",
    },
    key: "position",
    // An index on the hashes of every verdict would be written at random, and would outgrow memory. Only divergences have
    // one, on the hash's start.
    indexes: {
      by_unit: { on: "unit_id, position" },
      // It holds all that a report counts, which then reads no row.
      by_time: { on: "adapter, verified_at, verdict, unverifiable_reason, self_check_passed, duration_ms" },
      diverged: { on: "unit_id, substr(candidate_hash, 1, 15)", where: "diverged = 1" },
      with_oracles: { on: "unit_id, position", where: "oracles > 0" },
    },
  },
  {
    name: "questions",
    columns: {
      position: "integer",
      id: "text",
      queue: "text",
      adapter: "text",
      unit: "text",
      field: "text",
      change: "text",
    },
    key: "position, id",
    unique: ["id"],
    firstWins: true,
  },
  {
    name: "sightings",
    columns: { position: "integer", question_id: "text", fixtures: "integer" },
    key: "position, question_id",
    indexes: { by_question: { on: "question_id, position" } },
  },
  {
    name: "triage_decisions",
    columns: { position: "integer", question_id: "text", decision: "text", reason: "text", author: "text", at: "text" },
    key: "position",
    indexes: { by_question: { on: "question_id, position" } },
  },
  {
    name: "deliveries",
    columns: { position: "integer", question_id: "text" },
    key: "position",
    indexes: { by_question: { on: "question_id, position" } },
  },
  {
    name: "removals",
    // A set's hash, or the id of a verdict whose bundle was removed.
    columns: { position: "integer", subject: "text", action: "text" },
    key: "position",
    indexes: { by_subject: { on: "subject" } },
  },
  {
    name: "rule_changes",
    columns: { position: "integer", adapter: "text", action: "text", at: "text" },
    key: "position",
  },
  {
    name: "lab_boots",
    columns: { position: "integer", stack: "text", result: "text", at: "text" },
    key: "position",
    indexes: { by_time: { on: "at" } },
  },
] as const satisfies ReadonlyArray<Table>

/** In the order of writing: the gate fires on `work_events`, and has to see the verdicts of the same batch. */
export const TABLES: ReadonlyArray<Table> = [...PROJECTIONS, EVENTS]

export type Row = Readonly<Record<string, string | number | null>>

interface Values {
  text: string
  "text?": string | null
  integer: number
  real: number
}

type RowOf<Columns extends Table["columns"]> = { readonly [Name in keyof Columns]: Values[Columns[Name]] }

/** What a batch adds, by table. */
export type Rows = {
  readonly [T in (typeof PROJECTIONS)[number] | typeof EVENTS as T["name"]]: Array<RowOf<T["columns"]>>
}
