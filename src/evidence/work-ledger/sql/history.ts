import * as Effect from "effect/Effect"
import type { VerdictRow } from "../../../kernel/model/work-event.ts"
import type { LogHead, LogRange, LogSlice, Page, VerdictQuery } from "../../../kernel/services/work-ledger.ts"
import { unitIdOf } from "../log/entry.ts"
import { MerkleTree } from "../log/merkle.ts"
import type { Database, Dialect, Query } from "./database.ts"
import { equalTo, limitOf, pageOf } from "./paging.ts"
import { EVENT_COLUMNS, EVENTS, PROJECTIONS, type Table } from "./tables.ts"

export const verdictRowOf = ({ body }: { readonly body: string }): VerdictRow => {
  const { type: _, ...row } = JSON.parse(body).event
  return row
}

export const verdicts = ({ sql }: Database, tenant: string, query: VerdictQuery): Query<Page<VerdictRow>> => {
  const { adapter, unit, verdictId, after } = query
  const limit = limitOf(query)
  const conditions = equalTo(sql, {
    "v.tenant": tenant,
    "v.adapter": adapter,
    "v.unit_id": adapter === undefined || unit === undefined ? undefined : unitIdOf({ adapter, unit }),
  })
  if (verdictId !== undefined) {
    conditions.push(
      sql`v.position = (SELECT position FROM work_events WHERE tenant = ${tenant} AND retry_key = ${verdictId})`,
    )
  }
  if (unit !== undefined) conditions.push(sql`v.unit_id = v.adapter || ${`/${unit}`}`)
  if (after !== undefined) conditions.push(sql`v.position < ${Number.parseInt(after) || 0}`)
  return Effect.map(
    sql<{ position: number; body: string }>`
      SELECT v.position, (SELECT body FROM work_events e WHERE e.tenant = v.tenant AND e.position = v.position) AS body
      FROM verdicts v WHERE ${sql.and(conditions)} ORDER BY v.position DESC LIMIT ${limit + 1}`,
    (rows) => pageOf(rows, limit, verdictRowOf, ({ position }) => String(position)),
  )
}

export const head = ({ sql }: Database, tenant: string): Query<LogHead> =>
  Effect.map(
    sql<{ size: number; merkle_root: string }>`SELECT size, merkle_root FROM work_heads WHERE tenant = ${tenant}`,
    ([row]) => ({ tenant, size: row?.size ?? 0, merkleRoot: row?.merkle_root ?? new MerkleTree().root() }),
  )

/** Only ever hashed. The texts of two ranges, put together, are the text of both. */
export const rowsText = (rows: ReadonlyArray<ReadonlyArray<unknown>>): string =>
  rows.map((row) => `${row.join("\t")}\n`).join("")

/**
 * What to select for the `rowsText` of some columns. A driver's cost follows the number of values, so the database joins
 * all but the fractions, which each database would spell in its own way.
 */
const selectionOf = ({ tabbed }: Dialect, columns: Table["columns"]): Array<string> => {
  const runs: Array<Array<string>> = [[]]
  for (const [name, type] of Object.entries(columns)) {
    if (type === "real") runs.push([name], [])
    else runs.at(-1)!.push(type === "text?" ? `COALESCE(${name}, '')` : name)
  }
  return runs.flatMap((run) => (run.length > 1 ? tabbed(run) : run))
}

export const read = ({ sql, dialect }: Database, tenant: string, { after, through }: LogRange): Query<LogSlice> =>
  Effect.gen(function* () {
    const rowsOf = (table: Table, selection: Array<string>): Query<ReadonlyArray<ReadonlyArray<unknown>>> =>
      sql`
        SELECT ${sql.literal(selection.join(", "))} FROM ${sql.literal(table.name)}
        WHERE tenant = ${tenant} AND position > ${after} AND position <= ${through}
        ORDER BY ${sql.literal(table.key)}`.values
    const projection: Record<string, string> = {}
    for (const table of PROJECTIONS) {
      projection[table.name] = rowsText(yield* rowsOf(table, selectionOf(dialect, table.columns)))
    }
    const events = yield* rowsOf(EVENTS, ["hash", "body", ...selectionOf(dialect, EVENT_COLUMNS)])
    projection[EVENTS.name] = rowsText(events.map((row) => row.slice(2)))
    return { entries: events.map((row) => ({ hash: row[0] as string, body: row[1] as string })), projection }
  })
