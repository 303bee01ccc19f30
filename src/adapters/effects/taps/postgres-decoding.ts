import type { Row } from "../../../kernel/model/tap.ts"
import { NULL, spellFloat, spellJson, spellNumber, spellText, spellTime, textOfBytes } from "../columns.ts"

// The text of the test_decoding plug-in: `table public.t: UPDATE: old-key: id[integer]:1 new-tuple: id[integer]:2`.

const NAME = String.raw`(?:"(?:[^"]|"")*"|[^\s".,:[]+)`
const TABLE = `${NAME}\\.${NAME}`
const HEAD = new RegExp(`^table (${TABLE}(?:, ${TABLE})*): (INSERT|UPDATE|DELETE|TRUNCATE):`)
const COLUMN = new RegExp(String.raw` (?:(old-key|new-tuple): )?(${NAME})\[(.+?)\]:`, "y")

export interface Decoded {
  /** As `schema.table`, quoted as by `quote_ident`. Only a truncation has several. */
  readonly tables: ReadonlyArray<string>
  readonly operation: string
  readonly before?: Row
  readonly after?: Row
}

const spell = (type: string, text: string): string => {
  switch (type) {
    case "smallint":
    case "integer":
    case "bigint":
    case "numeric":
    case "oid":
    case "double precision":
      return spellNumber(text)
    case "real":
      return spellFloat(Number(text))
    // MySQL has no boolean but the numbers 1 and 0.
    case "boolean":
      return text === "true" ? "1" : "0"
    case "bit":
    case "bit varying":
      return String(BigInt(`0b0${text}`))
    case "json":
    case "jsonb":
      return spellJson(text)
    case "bytea":
      return spellText(textOfBytes(Buffer.from(text.slice(2), "hex")))
    case "character":
      return spellText(text.replace(/(?<! ) +$/, ""))
    case "timestamp with time zone":
    case "timestamp without time zone":
    case "time without time zone":
      return spellTime(text)
    default:
      return spellText(text)
  }
}

/** Where the literal whose opening quote stands at `open` ends. A quote inside it is doubled. */
const literalEnd = (line: string, open: number): number => {
  let close = line.indexOf("'", open + 1)
  while (line[close + 1] === "'" && close >= 0) close = line.indexOf("'", close + 2)
  if (close < 0) throw new Error("a decoded change ends inside a value")
  return close + 1
}

/** Undefined for a line that is no change to a table. `baseTypes` gives the type under each domain. */
export const decodeChange = (line: string, baseTypes: ReadonlyMap<string, string>): Decoded | undefined => {
  const head = HEAD.exec(line)
  if (head === null) return undefined
  const operation = head[2]!
  const tuples = new Map<string, Map<string, string>>()
  let part = operation === "DELETE" ? "old-key" : "new-tuple"
  let at = head[0].length
  for (;;) {
    COLUMN.lastIndex = at
    const column = COLUMN.exec(line)
    if (column === null) break
    part = column[1] ?? part
    const name = column[2]!.replace(/^"|"$/g, "").replaceAll('""', '"')
    const start = COLUMN.lastIndex + (line.startsWith("B'", COLUMN.lastIndex) ? 1 : 0)
    const quoted = line[start] === "'"
    at = quoted ? literalEnd(line, start) : line.indexOf(" ", start)
    if (at < 0) at = line.length
    const text = quoted ? line.slice(start + 1, at - 1).replaceAll("''", "'") : line.slice(start, at)
    const value =
      !quoted && text === "unchanged-toast-datum"
        ? (tuples.get("old-key")?.get(name) ?? NULL)
        : !quoted && text === "null"
          ? NULL
          : spell(baseTypes.get(column[3]!) ?? column[3]!, text)
    tuples.set(part, (tuples.get(part) ?? new Map<string, string>()).set(name, value))
  }
  if (at < line.length && tuples.size > 0) throw new Error(`a change to ${head[1]} could not be decoded`)
  const rowOf = (name: string): Row | undefined =>
    tuples.has(name) ? Object.fromEntries(tuples.get(name)!) : undefined
  return {
    tables: head[1]!.match(new RegExp(TABLE, "g"))!,
    operation,
    before: rowOf("old-key"),
    after: rowOf("new-tuple"),
  }
}
