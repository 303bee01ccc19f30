import { LRUCache } from "lru-cache"
import type { Fields } from "../../../kernel/model/oracle.ts"
import { detached } from "../../../kernel/model/text.ts"
import { OracleUnavailable } from "../../../kernel/model/unverifiable.ts"
import type { Source } from "../../../kernel/settings/oracles.ts"

/** A source's text, before any of it is read as a number or a time. */
export interface Records {
  /** One cell for each of the oracle's fields, in their order. A missing value is the empty text. */
  readonly cells: ReadonlyArray<ReadonlyArray<string>>
  /** Where a record stands, such as `line 7`. */
  readonly placeOf: (index: number) => string
}

export interface Column {
  readonly field: string
  /** The source's name for it. */
  readonly name: string
  readonly required: boolean
}

export const unreadable = (detail: string): OracleUnavailable => new OracleUnavailable({ detail })

export const tooManyRows = (source: Source): OracleUnavailable =>
  unreadable(`it holds more than ${source.maxRows} rows. Narrow its window, or raise \`maxRows\``)

export const columnsOf = (source: Source, fields: Fields): Array<Column> => {
  const stray = Object.keys(source.columns ?? {}).find((field) => !Object.hasOwn(fields, field))
  if (stray !== undefined) {
    throw unreadable(`\`columns\` maps ${stray}, which is none of ${Object.keys(fields).join(", ")}`)
  }
  return Object.entries(fields).map(([field, kind]) => ({
    field,
    name: source.columns?.[field] ?? field,
    required: !kind.endsWith("?"),
  }))
}

/** The columns that `only` names. They are read after the oracle's own. */
export const filtersOf = (source: Source): Array<Column> =>
  Object.keys(source.only ?? {}).map((name) => ({ field: name, name, required: true }))

export const filtered = (records: Records, source: Source): Records => {
  const wanted = Object.values(source.only ?? {}).map((values) => new Set(values.map(foldName)))
  if (wanted.length === 0) return records
  const kept = [...records.cells.keys()].filter((index) =>
    wanted.every((values, at) => values.has(foldName(records.cells[index]!.at(at - wanted.length)!))),
  )
  return { cells: kept.map((index) => records.cells[index]!), placeOf: (index) => records.placeOf(kept[index]!) }
}

/** Every record of a list repeats the same few names. */
const folded = new LRUCache<string, string>({
  max: 1000,
  memoMethod: (name) =>
    name
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s_-]/g, ""),
})

/** `orderId`, `order_id` and `Order ID` are one name. */
export const foldName = (name: string): string => folded.get(name) ?? folded.memo(name)

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null

/** A member by its name in any spelling, or a nested one by a dotted path. */
export const memberOf = (record: unknown, name: string): unknown => {
  if (!isRecord(record)) return undefined
  if (Object.hasOwn(record, name)) return record[name]
  const dot = name.indexOf(".")
  if (dot > 0) return memberOf(memberOf(record, name.slice(0, dot)), name.slice(dot + 1))
  const wanted = foldName(name)
  const key = Object.keys(record).find((candidate) => foldName(candidate) === wanted)
  return key === undefined ? undefined : record[key]
}

const recent = new Map<string, string>()
const MOST_RECENT = 10_000

/** One copy of a value that many records repeat, such as a type or a currency, and no slice of the page that it was on. */
export const shared = (cell: string): string => {
  const known = recent.get(cell)
  if (known !== undefined) return known
  if (recent.size === MOST_RECENT) recent.clear()
  const copy = detached(cell)
  recent.set(copy, copy)
  return copy
}

export const cellsOf = (record: unknown, columns: ReadonlyArray<Column>): Array<string> =>
  columns.map(({ name }) => {
    const value = memberOf(record, name) ?? ""
    if (value instanceof Date) return value.toJSON() ?? ""
    if (!isRecord(value)) return shared(String(value))
    throw unreadable(`${name} holds several values. Name one in \`columns\`, as in "${name}.value"`)
  })
