import { byCodeUnit } from "../../../kernel/model/text.ts"
import type { LogSlice } from "../../../kernel/services/work-ledger.ts"
import type { Sealed } from "../log/entry.ts"
import { rowsText } from "../sql/history.ts"
import { project } from "../sql/projector.ts"
import { EVENT_COLUMNS, EVENTS, PROJECTIONS, type Row, type Table } from "../sql/tables.ts"

/** By a table's key: the position, and then any id. */
const inOrder = ({ key }: Table, rows: ReadonlyArray<Row>): ReadonlyArray<Row> => {
  const [, id] = key.split(", ")
  return id === undefined
    ? rows
    : rows.toSorted((a, b) => Number(a["position"]) - Number(b["position"]) || byCodeUnit(`${a[id]}`, `${b[id]}`))
}

/** Follows a log from its start, and gives what a database should hold for each run of entries. */
export const expectedProjection = (): ((entries: ReadonlyArray<Sealed>) => LogSlice["projection"]) => {
  const asked = new Set<string>()
  return (entries) => {
    const projected = project(entries)
    const rows = { ...projected, questions: projected.questions.filter(({ id }) => !asked.has(id) && asked.add(id)) }
    return Object.fromEntries(
      [...PROJECTIONS, { ...EVENTS, columns: EVENT_COLUMNS }].map((table) => {
        const columns = Object.keys(table.columns)
        const values = inOrder(table, rows[table.name]).map((row) => columns.map((column) => row[column]))
        return [table.name, rowsText(values)]
      }),
    )
  }
}
