import type { FieldKind, Fields, Row } from "../../../kernel/model/oracle.ts"
import type { Source } from "../../../kernel/settings/oracles.ts"
import { Exact, PLACES } from "../money.ts"
import { type Mark, markShownBy, readNumber } from "./numbers.ts"
import { type Column, type Records, unreadable } from "./records.ts"
import { type DateOrder, orderShownBy, readTime } from "./times.ts"

const readCurrency = (cell: string): string | undefined => {
  if (PLACES.has(cell)) return cell
  const code = cell.normalize("NFKC").toUpperCase()
  return /^[A-Z]{3}$/.test(code) ? code : undefined
}

const withoutPercent = (cell: string): string => cell.replace(/\s?%$/, "")

const A_NUMBER = "a number, such as 1234.50, with the same decimal mark as the others"
const A_TIME = "a date or time in ISO 8601, such as 2027-01-31 or 2027-01-31T09:30:00Z"

type Read = (cell: string, mark: Mark, order: DateOrder | undefined) => string | undefined

const KINDS: Readonly<Record<FieldKind, readonly [Read, string]>> = {
  text: [(cell) => cell.normalize("NFC"), "text"],
  money: [readNumber, A_NUMBER],
  number: [readNumber, A_NUMBER],
  percent: [(cell, mark) => readNumber(withoutPercent(cell), mark), A_NUMBER],
  currency: [readCurrency, "a three-letter currency code, such as EUR"],
  time: [(cell, _, order) => readTime(cell, "00:00", order), A_TIME],
  end: [(cell, _, order) => readTime(cell, "23:59:59.999", order), A_TIME],
}

/** A cell is quoted only where it is a short run of digits and signs, since a shifted column could hold anything. */
const shown = (cell: string): string => (/^[\d .,/()+-]{1,12}$/.test(cell) ? `"${cell}"` : "its value")

/** The mark that a file's own numbers show. A file that shows none may hold no number that depends on it. */
const markOf = ({ cells, placeOf }: Records, numeric: ReadonlyArray<number>): Mark => {
  let doubt: string | undefined
  for (const [index, record] of cells.entries()) {
    for (const at of numeric) {
      const cell = withoutPercent(record[at]!)
      const mark = markShownBy(cell)
      if (mark !== undefined) return mark
      if (readNumber(cell, ".") !== readNumber(cell, ",")) doubt ??= `${placeOf(index)}: ${shown(cell)}`
    }
  }
  if (doubt === undefined) return "."
  throw unreadable(`${doubt} could have a decimal mark or a thousands mark. Set \`decimal\` to "." or ","`)
}

/** The order of day and month that a source's own dates show, if any does. */
const orderOf = ({ cells }: Records, dated: ReadonlyArray<number>): DateOrder | undefined => {
  for (const record of cells) {
    for (const at of dated) {
      const order = orderShownBy(record[at]!)
      if (order !== undefined) return order
    }
  }
  return undefined
}

export const decodeRows = (
  records: Records,
  source: Source,
  fields: Fields,
  columns: ReadonlyArray<Column>,
): Array<Row> => {
  const kinds = columns.map(({ field }) => fields[field]!.replace("?", "") as FieldKind)
  const placesOf = (...wanted: Array<FieldKind>): Array<number> =>
    kinds.flatMap((kind, at) => (wanted.includes(kind) ? [at] : []))
  const order = orderOf(records, placesOf("time", "end"))
  const mark =
    source.decimal ?? (source.csv === undefined ? "." : markOf(records, placesOf("money", "number", "percent")))
  const money = source.minorUnits ? columns.filter((_, at) => kinds[at] === "money") : []
  const currency = columns[kinds.indexOf("currency")]?.field ?? ""

  return records.cells.map((cells, index) => {
    const row: Record<string, string | undefined> = {}
    for (let at = 0; at < columns.length; at++) {
      const { field, name, required } = columns[at]!
      const cell = cells[at]!
      if (cell === "") {
        if (required) throw unreadable(`${records.placeOf(index)} has no ${name}. Fill it in, or check \`columns\``)
        continue
      }
      const [read, wanted] = KINDS[kinds[at]!]
      row[field] = read(cell, mark, order)
      if (row[field] === undefined)
        throw unreadable(`${records.placeOf(index)}, ${name}: write ${shown(cell)} as ${wanted}`)
    }
    for (const { field } of money) {
      if (row[field] === undefined) continue
      const places = PLACES.get(row[currency] ?? "")
      if (places === undefined)
        throw unreadable(`${records.placeOf(index)} has no ISO 4217 currency, which \`minorUnits\` needs`)
      row[field] = new Exact(row[field]).div(10 ** places).toFixed()
    }
    return row
  })
}
