import type { ColumnType, Row } from "./tables.ts"

const ELEMENT_OIDS: Readonly<Record<ColumnType, number>> = { text: 25, "text?": 25, integer: 20, real: 701 }

const HEADER_BYTES = 20

/**
 * One column of `rows` as an array in PostgreSQL's binary format (`array_recv`), which the driver sends as it is. The
 * server copies such values, where it would parse JSON or an array literal a character at a time.
 */
export const binaryArray = (rows: ReadonlyArray<Row>, column: string, type: ColumnType): Buffer => {
  const values = rows.map((row) => row[column])
  let size = HEADER_BYTES
  for (const value of values)
    size += 4 + (typeof value === "string" ? Buffer.byteLength(value) : value === null ? 0 : 8)
  const buffer = Buffer.allocUnsafe(size)
  // One dimension, which may hold nulls and starts at 1.
  let at = [1, 1, ELEMENT_OIDS[type], values.length, 1].reduce((to, word) => buffer.writeInt32BE(word, to), 0)
  for (const value of values) {
    const start = at + 4
    if (typeof value === "string") at = start + buffer.write(value, start)
    else if (typeof value !== "number") at = start
    else if (type === "real") at = buffer.writeDoubleBE(value, start)
    else at = buffer.writeUInt32BE(value >>> 0, buffer.writeInt32BE(Math.floor(value / 2 ** 32), start))
    buffer.writeInt32BE(value === null ? -1 : at - start, start - 4)
  }
  return buffer
}
