import type { SqlClient } from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import { type Page, PAGE_LIMIT, type Paging } from "../../../kernel/services/work-ledger.ts"

export const limitOf = ({ limit = 100 }: Paging): number => Math.max(1, Math.min(Math.trunc(limit), PAGE_LIMIT))

/** From up to `limit + 1` rows: the extra one only tells that there is another page. */
export const pageOf = <Row, A>(
  rows: ReadonlyArray<Row>,
  limit: number,
  itemOf: (row: Row) => A,
  cursorOf: (row: Row) => string,
): Page<A> => ({
  items: rows.slice(0, limit).map(itemOf),
  next: rows.length > limit ? cursorOf(rows[limit - 1]!) : null,
})

/** A condition for each column that has a value. */
export const equalTo = (sql: SqlClient, values: Readonly<Record<string, string | undefined>>): Array<Fragment> =>
  Object.entries(values).flatMap(([column, value]) =>
    value === undefined ? [] : [sql`${sql.literal(column)} = ${value}`],
  )
