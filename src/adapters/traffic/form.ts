import type { Header } from "../../kernel/model/exchange.ts"
import { without } from "./draft.ts"

export const URLENCODED = "application/x-www-form-urlencoded"

export interface Field {
  readonly name: string
  readonly value: string | Buffer
  readonly fileName?: string
  readonly type?: string
}

export const urlencoded = (fields: ReadonlyArray<Field>): string =>
  new URLSearchParams(fields.map(({ name, value }): [string, string] => [name, value.toString()])).toString()

// FormData would draw a new boundary for each pass, and equal requests would get different fixture ids.
const BOUNDARY = "parity-harness-7d1f0c6a9b3e4852"

const quoted = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`

/** A multipart form, and `headers` with the content type that goes with it. */
export const multipart = (
  fields: ReadonlyArray<Field>,
  headers: ReadonlyArray<Header>,
): { headers: ReadonlyArray<Header>; body: Buffer } => {
  const parts = fields.flatMap(({ name, value, fileName, type }) => [
    `--${BOUNDARY}\r\nContent-Disposition: form-data; name=${quoted(name)}`,
    fileName === undefined ? "" : `; filename=${quoted(fileName)}`,
    type || fileName !== undefined ? `\r\nContent-Type: ${type || "application/octet-stream"}` : "",
    "\r\n\r\n",
    value,
    "\r\n",
  ])
  return {
    headers: [...without(headers, /^content-type$/i), ["content-type", `multipart/form-data; boundary=${BOUNDARY}`]],
    body: Buffer.concat([...parts, `--${BOUNDARY}--\r\n`].map((part) => Buffer.from(part))),
  }
}
