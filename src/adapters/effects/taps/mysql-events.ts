import type { AnyBinlogEvent, ColumnSchema, QueryEvent, RowData, RowsEvent } from "@vlasky/zongji"
import type { Row, RowChange, TapSink } from "../../../kernel/model/tap.ts"
import { NULL, spellFloat, spellJson, spellNumber, spellText, spellTime, textOfBytes } from "../columns.ts"
import { isCompared, isWatched, type TableChoice } from "../rows.ts"
import type { Catalog } from "./mysql-catalog.ts"

const spell = (type: string, value: unknown): string => {
  if (value === null) return NULL
  if (Buffer.isBuffer(value)) {
    return type.startsWith("bit") ? String(BigInt(`0x${value.toString("hex")}`)) : spellText(textOfBytes(value))
  }
  if (typeof value === "object") return JSON.stringify(value)
  // An enum that was given a value outside its list holds the empty text.
  const text = String(value ?? "")
  if (type === "json") return spellJson(text)
  if (type.startsWith("float")) return spellFloat(Number(value))
  if (/^(?:(?:tiny|small|medium|big)?int|decimal|double|year)/.test(type)) return spellNumber(text)
  return /^(?:datetime|time)/.test(type) ? spellTime(text) : spellText(text)
}

const COMMENTS = /^(?:\s+|\/\*[^]*?\*\/|(?:--\s|#).*)+/
const TRUNCATE = /^TRUNCATE\s+(?:TABLE\s+)?(?:`?([^`.\s]+)`?\.)?`?([^`\s;]+)/i
const STATEMENT = /^(?:INSERT|UPDATE|DELETE|REPLACE|LOAD|SELECT|WITH|DO|CALL)\b/i

const isWhole = (event: RowsEvent): boolean => {
  const { columns_present_bitmap: first, columns_present_bitmap2: second = first } = event as unknown as {
    columns_present_bitmap: Buffer
    columns_present_bitmap2?: Buffer
  }
  for (let at = 0; at < event.numberOfColumns; at++) {
    if ((first[at >> 3]! & second[at >> 3]! & (1 << (at & 7))) === 0) return false
  }
  return true
}

/** Turns one database's binlog events into committed transactions. */
export class BinlogReader {
  private pending: Array<RowChange> = []

  constructor(
    private readonly database: string,
    private readonly choice: TableChoice,
    private readonly sink: TapSink,
    private catalog: Catalog,
    private readonly readCatalog: () => Promise<Catalog>,
  ) {}

  async read(any: AnyBinlogEvent): Promise<void> {
    const name = any.getEventName()
    if (name === "xid") this.commit()
    else if (name === "query") await this.query(any as QueryEvent)
    else if (name === "writerows" || name === "updaterows" || name === "deleterows") {
      this.rows(name, any as RowsEvent & { rows: Array<RowData> })
    } else if (name === "xaprepare") this.abandon("an XA transaction, whose outcome the tap does not follow")
  }

  private commit(): void {
    if (this.pending.length > 0) this.sink.transaction(this.pending)
    this.pending = []
  }

  private abandon(why: string): void {
    if (this.pending.length > 0) this.sink.blind(why)
    this.pending = []
  }

  private async query({ query, schema }: QueryEvent): Promise<void> {
    const sql = query.replace(COMMENTS, "")
    if (/^COMMIT\b/i.test(sql)) return this.commit()
    if (/^ROLLBACK\b/i.test(sql)) return this.abandon("a rollback that left a non-transactional table changed")
    if (/^(?:BEGIN|SAVEPOINT|XA)\b/i.test(sql) || (schema !== this.database && !sql.includes(this.database))) return
    const [, database = schema, table] = TRUNCATE.exec(sql) ?? []
    if (table !== undefined) {
      if (database === this.database) this.sink.transaction([{ table, key: [] }])
    } else if (STATEMENT.test(sql)) this.sink.blind("a session wrote with a binlog_format other than ROW")
    else this.catalog = await this.readCatalog()
  }

  private rows(operation: string, event: RowsEvent & { rows: Array<RowData> }): void {
    const { tableName: table, columnSchemas } = event.tableMap[event.tableId]!
    const { key = [], json = [], cascades = [] } = this.catalog.get(table) ?? {}
    const typeOf = (column: ColumnSchema): string => (json.includes(column.COLUMN_NAME) ? "json" : column.COLUMN_TYPE)
    const rowOf = (data: unknown): Row =>
      Object.fromEntries(
        columnSchemas.map((column) => [
          column.COLUMN_NAME,
          spell(typeOf(column), (data as RowData)[column.COLUMN_NAME]),
        ]),
      )
    const watched = isWatched(this.choice, table)
    const hidden = cascades.filter(({ child }) => isCompared(this.choice, child))
    if (!watched && hidden.length === 0) return
    if (watched && !isWhole(event)) return this.sink.blind("a session wrote with a binlog_row_image other than FULL")
    for (const data of event.rows) {
      const before = operation === "writerows" ? undefined : rowOf(operation === "updaterows" ? data.before : data)
      const after = operation === "deleterows" ? undefined : rowOf(operation === "updaterows" ? data.after : data)
      const cascade =
        before &&
        hidden.find(({ column, onDelete, onUpdate }) =>
          after ? onUpdate && before[column] !== after[column] : onDelete,
        )
      if (cascade !== undefined) {
        this.sink.blind(
          `a foreign key carries a change from ${table} to ${cascade.child}, and the binlog leaves that out. Leave ${cascade.child} out of \`tables\``,
        )
      }
      if (watched) this.pending.push({ table, key, before, after })
    }
  }
}
