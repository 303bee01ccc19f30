import { CsvError, type Options, parse } from "csv-parse/sync"
import { readFile, stat } from "node:fs/promises"
import { messageOf } from "../../../kernel/model/failure.ts"
import { inMebibytes, LIMITS } from "../../../kernel/model/limits.ts"
import type { Source } from "../../../kernel/settings/oracles.ts"
import { decodeText } from "../../traffic/text.ts"
import { type Column, foldName, type Records, shared, tooManyRows, unreadable } from "./records.ts"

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

interface Header {
  readonly delimiter: string
  readonly row: number
  /** Folded. */
  readonly names: ReadonlyArray<string>
}

/** The header is the first row that, under some delimiter, names every required column. */
const findHeader = (text: string, columns: ReadonlyArray<Column>): Header => {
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
      const names = cells.map(foldName)
      const isNamed = ({ name }: Column): boolean => names.includes(foldName(name))
      const missing = required.filter((column) => !isNamed(column))
      if (missing.length === 0 && columns.some(isNamed)) return { delimiter, row, names }
      if (missing.length > 0 && missing.length < fewest.length) fewest = missing
    }
  }
  if (text.trim() === "") throw unreadable("it is empty. Export it again")
  throw unreadable(
    `it has no column ${fewest.map(({ name }) => name).join(", ")}. ` +
      `Give the file's own name for it, as in \`columns: { ${fewest[0]?.field}: "…" }\``,
  )
}

/** Rows are handed over one at a time, with their first line, since an export has far more columns than are kept. */
const forEachRow = (text: string, delimiter: string, take: (cells: Array<string>, line: number) => void): void => {
  let line = 1
  const onRecord = (cells: Array<string>): null => {
    take(cells, line++)
    for (const cell of cells) line += cell.match(/\r\n?|\n/g)?.length ?? 0
    return null
  }
  try {
    parse(text, { ...READING, delimiter, on_record: onRecord })
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause
    // The library's message quotes the file's content.
    throw unreadable(`a quotation mark at or after line ${line} is out of place. Export it again`)
  }
}

export const readCsv = async (file: string, source: Source, columns: ReadonlyArray<Column>): Promise<Records> => {
  const text = await readText(file)
  const { delimiter, names, row: headerRow } = findHeader(text, columns)
  const positions = columns.map(({ name, field }) => {
    const at = names.indexOf(foldName(name))
    if (at !== names.lastIndexOf(foldName(name))) throw unreadable(`it has two columns named ${name}. Rename one`)
    if (at < 0 && source.columns?.[field] !== undefined) throw unreadable(`it has no column ${name}. Check \`columns\``)
    return at
  })
  const width = names.findLastIndex((name) => name !== "") + 1

  const cells: Array<Array<string>> = []
  const lines: Array<number> = []
  let row = 0
  let endsInTotal = false
  forEachRow(text, delimiter, (all, line) => {
    const last = all.findLastIndex((cell) => cell !== "")
    if (row++ <= headerRow || last < 0) return
    if (last >= width) {
      throw unreadable(`line ${line} has more cells than the header. Quote each value that holds the separator`)
    }
    endsInTotal = TOTAL.test(all.find((cell) => cell !== "")!)
    if (lines.push(line) > source.maxRows + Number(endsInTotal)) throw tooManyRows(source)
    cells.push(positions.map((at) => shared(all[at] ?? "")))
  })
  if (endsInTotal) cells.pop()
  return { cells, placeOf: (index) => `line ${lines[index]}` }
}
