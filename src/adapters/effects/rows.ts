import type { Row, RowChange } from "../../kernel/model/tap.ts"
import type { TapSettings } from "../../kernel/settings/effects.ts"
import { canonicalNumber } from "../../kernel/value/decimal.ts"
import { asJsonColumn } from "./columns.ts"
import type { Keyed } from "./lanes.ts"
import { comparedName } from "./names.ts"

export type TableChoice = Pick<Extract<TapSettings, { kind: "custom" }>, "tables" | "json" | "outbox">

const choiceOf = (settings: TapSettings): TableChoice =>
  settings.kind === "stomp" || settings.kind === "kafka" || settings.kind === "http" ? {} : settings

export const outboxOf = (settings: TapSettings): TableChoice["outbox"] => choiceOf(settings).outbox

/** Whether a table's changes are compared as `rows`. */
export const isCompared = ({ tables, outbox }: TableChoice, table: string): boolean =>
  table !== outbox?.table && (tables?.includes(table) ?? true)

export const isWatched = (choice: TableChoice, table: string): boolean =>
  table === choice.outbox?.table || isCompared(choice, table)

/** A mistyped name would otherwise read as a table that nothing ever writes to. */
export const requireTables = (
  { tables, outbox }: TableChoice,
  present: ReadonlyMap<string, { readonly columns: ReadonlyArray<string> }>,
): void => {
  if (present.size === 0) throw new Error("the database has no table that its user can see")
  const absent = [...(tables ?? []), ...(outbox === undefined ? [] : [outbox.table])].find(
    (table) => !present.has(table),
  )
  if (absent !== undefined) throw new Error(`the database has no table ${absent} that its user can see`)
  if (outbox === undefined) return
  const named = [outbox.destination, outbox.payload, outbox.key, outbox.id?.column]
  const column = named.find((name) => name !== undefined && !present.get(outbox.table)!.columns.includes(name))
  if (column !== undefined) throw new Error(`the table ${outbox.table} has no column ${column}`)
}

const keyOf = (change: RowChange, row: Row): Row =>
  change.key.length === 0 ? row : Object.fromEntries(change.key.map((column) => [column, row[column]!]))

const objectOf = (row: Row): string =>
  `{${Object.entries(row)
    .map(([column, value]) => `${JSON.stringify(column)}:${value}`)
    .join(",")}}`

const identityOf = (change: RowChange, row: Row): string => `${change.table} ${objectOf(keyOf(change, row))}`

const isNumber = (value: string): boolean => /^-?\d/.test(value)

const isUnchanged = ({ before, after }: RowChange): boolean =>
  before !== undefined &&
  after !== undefined &&
  Object.entries(after).every(([column, now]) => {
    const was = before[column] ?? ""
    return was === now || (isNumber(was) && isNumber(now) && canonicalNumber(was) === canonicalNumber(now))
  })

/** What a transaction did to each row in the end. The states in between were never committed. */
export const netChanges = (changes: ReadonlyArray<RowChange>): Array<RowChange> => {
  const net: Array<RowChange | undefined> = []
  const placeOf = new Map<string, number>()
  for (const change of changes) {
    const row = change.before ?? change.after
    if (row === undefined) {
      placeOf.clear()
      net.push(change)
      continue
    }
    const identity = identityOf(change, row)
    const found = placeOf.get(identity)
    // A table without a key may hold equal rows: a second insert or delete is then of another row.
    const continues = found !== undefined && (net[found]!.after === undefined) === (change.before === undefined)
    const place = continues ? found : net.length
    const merged = continues ? { ...change, before: net[place]!.before } : change
    placeOf.delete(identity)
    const remains = merged.after ?? merged.before
    net[place] = remains && merged
    if (remains !== undefined) placeOf.set(identityOf(change, remains), place)
  }
  // MySQL does not log an update that changes nothing, and PostgreSQL does.
  return net.filter((change): change is RowChange => change !== undefined && !isUnchanged(change))
}

/** A transaction's net changes to the compared tables, under the names by which they are compared. */
export const watchedChanges = (settings: TapSettings, changes: ReadonlyArray<RowChange>): Array<RowChange> => {
  const choice = choiceOf(settings)
  return netChanges(changes.filter(({ table }) => isCompared(choice, table))).map(({ table, key, before, after }) => {
    const nameOf = (column: string): string => comparedName(settings, `${table}.${column}`, column)
    const mapped = (row: Row): Row => {
      const columns = Object.entries(row).map(([column, value]) => [
        nameOf(column),
        choice.json?.includes(`${table}.${column}`) ? asJsonColumn(value) : value,
      ])
      return Object.fromEntries(columns)
    }
    return {
      table: comparedName(settings, table),
      key: key.map(nameOf),
      before: before && mapped(before),
      after: after && mapped(after),
    }
  })
}

export const rowEffect = (tap: string, change: RowChange): Keyed => {
  const { table, before, after } = change
  const operation = after ? (before ? "update" : "insert") : before ? "delete" : "truncate"
  const moved =
    before !== undefined && (after === undefined || identityOf(change, before) !== identityOf(change, after))
  const row = after ?? before
  return {
    channel: "rows",
    name: table,
    attributes: objectOf({
      operation: `"${operation}"`,
      ...(moved ? { before: objectOf(keyOf(change, before)) } : {}),
      ...(after ? { after: objectOf(after) } : {}),
    }),
    laneKey: `${tap} ${row && identityOf(change, row)}`,
  }
}

const TRUNCATION = objectOf({ operation: '"truncate"' })

/** Order does not count between rows, so a change that a later truncation of the step undid has to say so. */
export const markTruncated = (effects: ReadonlyArray<Keyed>): Array<Keyed> => {
  const emptiedAt = new Map(
    effects.flatMap(({ name, attributes }, at) => (attributes === TRUNCATION ? [[name, at]] : [])),
  )
  return effects.map((effect, at) =>
    effect.channel === "rows" && at < (emptiedAt.get(effect.name) ?? 0)
      ? { ...effect, attributes: `${effect.attributes.slice(0, -1)},"thenTruncated":true}` }
      : effect,
  )
}
