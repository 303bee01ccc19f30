import { CsvError, type Options, parse } from "csv-parse/sync"
import { readFile, stat } from "node:fs/promises"
import { messageOf } from "../../../kernel/model/failure.ts"
import { inMebibytes, LIMITS } from "../../../kernel/model/limits.ts"
import type { Source } from "../../../kernel/settings/oracles.ts"
import { decodeText } from "../../traffic/text.ts"
import { type Column, foldName, type Records, tooManyRows, unreadable } from "./records.ts"

const DELIMITERS = [",", ";", "\t", "|"]
/** Exports put titles and details above the header. */
const HEADER_WITHIN = 50
const TOTAL = /^(?:grand )?totals?:?$/i

const READING: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
}

const readText = async (file: string): Promise<string> => {
  try {
    if ((await stat(file)).size <= LIMITS.bodyBytes) return decodeText(await readFile(file))
  } catch (cause) {
    throw unreadable(`${(cause as NodeJS.ErrnoException).code ?? messageOf(cause)} on reading it. Check \`csv\``)
  }
  throw unreadable(`it is larger than ${inMebibytes(LIMITS.bodyBytes)}. Export a narrower window`)
}

/** The header is the first row that, under some delimiter, names every required column. */
const findHeader = (text: string, columns: ReadonlyArray<Column>): { delimiter: string; row: number } => {
  const required = columns.filter((column) => column.required)
  let fewest = required.length === 0 ? columns : required
  for (const delimiter of DELIMITERS) {
    const top = parse(text.slice(0, 1 << 16), {
      ...READING,
      delimiter,
      to: HEADER_WITHIN,
      skip_records_with_error: true,
    })
    for (const [row, cells] of top.entries()) {
      const names = new Set(cells.map(foldName))
      const missing = required.filter(({ name }) => !names.has(foldName(name)))
      if (missing.length === 0 && columns.some(({ name }) => names.has(foldName(name)))) return { delimiter, row }
      if (missing.length > 0 && missing.length < fewest.length) fewest = missing
    }
  }
  if (text.trim() === "") throw unreadable("it is empty. Export it again")
  throw unreadable(
    `it has no column ${fewest.map(({ name }) => name).join(", ")}. ` +
      `Give the file's own name for it, as in \`columns: { ${fewest[0]?.field}: "…" }\``,
  )
}

const parseRows = (text: string, delimiter: string, to: number): Array<Array<string>> => {
  try {
    return parse(text, { ...READING, delimiter, to })
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause
    // The library's message quotes the file's content.
    throw unreadable(`a quotation mark at or before line ${String(cause["lines"])} is out of place. Export it again`)
  }
}

export const readCsv = async (file: string, source: Source, columns: ReadonlyArray<Column>): Promise<Records> => {
  const text = await readText(file)
  const header = findHeader(text, columns)
  const most = header.row + 1 + source.maxRows
  const rows = parseRows(text, header.delimiter, most + 1)
  if (rows.length > most) throw tooManyRows(source)
  const lineOf = (row: number): string =>
    `line ${rows.slice(0, row).reduce((line, cells) => line + cells.join().split(/\r\n?|\n/).length, 1)}`

  const names = rows[header.row]!.map(foldName)
  const positions = columns.map(({ name, field }) => {
    const at = names.indexOf(foldName(name))
    if (at !== names.lastIndexOf(foldName(name))) throw unreadable(`it has two columns named ${name}. Rename one`)
    if (at < 0 && source.columns?.[field] !== undefined) throw unreadable(`it has no column ${name}. Check \`columns\``)
    return at
  })
  const width = names.findLastIndex((name) => name !== "") + 1

  const kept: Array<number> = []
  for (let row = header.row + 1; row < rows.length; row++) {
    const last = rows[row]!.findLastIndex((cell) => cell !== "")
    if (last >= width) {
      throw unreadable(`${lineOf(row)} has more cells than the header. Quote each value that holds the separator`)
    }
    if (last >= 0) kept.push(row)
  }
  if (kept.length > 0 && TOTAL.test(rows[kept.at(-1)!]!.find((cell) => cell !== "")!)) kept.pop()
  return {
    cells: kept.map((row) => positions.map((at) => rows[row]![at] ?? "")),
    placeOf: (index) => lineOf(kept[index]!),
  }
}
