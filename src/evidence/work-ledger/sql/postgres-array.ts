import type { ColumnType, Row } from "./tables.ts"

const ELEMENT_OIDS: Readonly<Record<ColumnType, number>> = { text: 25, "text?": 25, integer: 20, real: 701 }

const HEADER_BYTES = 20
const ROOM_FOR_LENGTH = "\0".repeat(4)

/** One encoding of all the texts costs a fraction of one for each. */
const texts = (values: ReadonlyArray<string | null>): Buffer => {
  const joined = ["\0".repeat(HEADER_BYTES), ...values].join(ROOM_FOR_LENGTH)
  const buffer = Buffer.from(joined)
  const isAscii = buffer.length === joined.length
  let at = HEADER_BYTES
  for (const value of values) {
    const length = value === null ? -1 : isAscii ? value.length : Buffer.byteLength(value)
    at = buffer.writeInt32BE(length, at) + Math.max(length, 0)
  }
  return buffer
}

const numbers = (values: ReadonlyArray<number>, type: "integer" | "real"): Buffer => {
  const buffer = Buffer.allocUnsafe(HEADER_BYTES + 12 * values.length)
  let at = HEADER_BYTES
  for (const value of values) {
    at = buffer.writeInt32BE(8, at)
    if (type === "real") at = buffer.writeDoubleBE(value, at)
    else at = buffer.writeUInt32BE(value >>> 0, buffer.writeInt32BE(Math.floor(value / 2 ** 32), at))
  }
  return buffer
}

/**
 * One column of `rows` as an array in PostgreSQL's binary format (`array_recv`), which the driver sends as it is. The
 * server copies such values, where it would parse JSON or an array literal a character at a time.
 */
export const binaryArray = (rows: ReadonlyArray<Row>, column: string, type: ColumnType): Buffer => {
  const values = rows.map((row) => row[column])
  const buffer =
    type === "integer" || type === "real"
      ? numbers(values as Array<number>, type)
      : texts(values as Array<string | null>)
  // One dimension, which may hold nulls and starts at 1.
  const header = [1, 1, ELEMENT_OIDS[type], values.length, 1]
  header.forEach((word, at) => buffer.writeInt32BE(word, 4 * at))
  return buffer
}
