import * as Multipasta from "multipasta"
import type { Header } from "../../kernel/model/exchange.ts"
import type { Problem } from "./problem.ts"

export interface RawPart {
  readonly headers: ReadonlyArray<Header>
  readonly body: Buffer
}

const MALFORMED: Problem = { problem: "the multipart body is malformed" }

/** The parts of a whole multipart body. Their header names are in lower case. */
export const splitParts = (contentType: string, bytes: Buffer): Array<RawPart> | Problem => {
  const parts: Array<{ readonly headers: Array<Header>; readonly chunks: Array<Uint8Array> }> = []
  let closed = false
  let broken = false
  try {
    const parser = Multipasta.make({
      headers: { "content-type": contentType },
      isFile: () => true,
      onField: () => {},
      onFile: (info) => {
        const headers = Object.entries(info.headers).flatMap(([name, values]) =>
          [values].flat().map((value): Header => [name, value]),
        )
        // The parser replaces bytes that are not UTF-8, which would make two file names one.
        broken ||= closed || headers.some(([, value]) => value.includes("\ufffd"))
        const chunks: Array<Uint8Array> = []
        parts.push({ headers, chunks })
        return (chunk) => void (chunk !== null && chunks.push(chunk))
      },
      onError: () => (broken = true),
      onDone: () => (closed = true),
    })
    parser.write(bytes)
    parser.end()
  } catch {
    return MALFORMED
  }
  return broken || !closed ? MALFORMED : parts.map(({ headers, chunks }) => ({ headers, body: Buffer.concat(chunks) }))
}

const capitalized = (name: string): string => name.replace(/(?<=^|-)[a-z]/g, (letter) => letter.toUpperCase())

/** Parts as browsers and curl write them, so that most uploads come out byte for byte. */
export const joinParts = (contentType: string, parts: ReadonlyArray<RawPart>): Buffer => {
  const [, quoted, bare] = /;\s*boundary=(?:"([^"]*)"|([^\s;]*))/i.exec(contentType) ?? []
  const delimiter = `--${quoted ?? bare}`
  const pieces = parts.flatMap(({ headers, body }) => {
    const lines = headers.map(([name, value]) => `${capitalized(name)}: ${value}\r\n`)
    return [Buffer.from(`${delimiter}\r\n${lines.join("")}\r\n`), body, Buffer.from("\r\n")]
  })
  return Buffer.concat([...pieces, Buffer.from(`${delimiter}--\r\n`)])
}
