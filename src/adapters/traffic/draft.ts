import { type Header, headerOf } from "../../kernel/model/exchange.ts"
import type { RawResponse } from "../../kernel/model/raw.ts"

/** A request as a file spells it. */
export interface Draft {
  readonly method: string
  /** Absolute, without a scheme, or only a path. */
  readonly url: string
  readonly headers?: ReadonlyArray<Header>
  readonly body?: string | Buffer
  readonly response?: RawResponse
  /** The URL and the headers hold one character for each byte, rather than text. */
  readonly wire?: true
}

/** A TrafficEntry, before its request is made fit for the wire. */
export type Found =
  | {
      readonly place: string
      readonly draft: Draft
      readonly answered?: (response: RawResponse) => void
      readonly completed?: () => Found
    }
  | { readonly place: string; readonly skipped: string }

/** One pass over a file's entries, in batches. */
export type Pass = () => AsyncIterable<ReadonlyArray<Found>> | Iterable<ReadonlyArray<Found>>

/** Thrown to skip one entry. It is no Error, because a log may hold a million and each would capture a stack. */
export class Unusable {
  readonly why: string
  constructor(why: string) {
    this.why = why
  }
}

export const attemptAll = (place: string, read: () => ReadonlyArray<Draft>): Array<Found> => {
  try {
    return read().map((draft) => ({ place, draft }))
  } catch (cause) {
    if (cause instanceof Unusable) return [{ place, skipped: cause.why }]
    throw cause
  }
}

export const attempt = (place: string, read: () => Draft): Found => attemptAll(place, () => [read()])[0]!

/** Reads the items of a file that was parsed whole, each with its number. */
export function* inBatches<A, B>(items: ReadonlyArray<A>, read: (item: A, number: number) => B): Generator<Array<B>> {
  for (let at = 0; at < items.length; at += 256) {
    yield items.slice(at, at + 256).map((item, offset) => read(item, at + offset + 1))
  }
}

/** Adds a header, unless there is one of that lower-case name. */
export const withDefault = (headers: ReadonlyArray<Header>, name: string, value: string): ReadonlyArray<Header> =>
  value === "" || headerOf(headers, name) !== undefined ? headers : [...headers, [name, value]]

export const without = (headers: ReadonlyArray<Header>, names: RegExp): ReadonlyArray<Header> =>
  headers.filter(([name]) => !names.test(name))

export const withQuery = (url: string, query: string): string =>
  query === "" ? url : `${url.split("#", 1)[0]}${url.includes("?") ? "&" : "?"}${query}`

export const basicAuth = (credentials: string): string => `Basic ${Buffer.from(credentials).toString("base64")}`

/** A body's bytes. Text is UTF-8 unless the headers declare Latin-1. */
export const bytesFor = (body: string | Buffer, headers: ReadonlyArray<Header>): Buffer => {
  if (typeof body !== "string") return body
  const latin1 = /charset="?(?:iso-8859-1|latin1)\b/i.test(headerOf(headers, "content-type") ?? "")
  return Buffer.from(body, latin1 && !/[^\0-\xff]/.test(body) ? "latin1" : "utf8")
}

export const concatenated = (pieces: ReadonlyArray<string | Buffer>): string | Buffer =>
  pieces.every((piece) => typeof piece === "string")
    ? pieces.join("")
    : Buffer.concat(pieces.map((piece) => Buffer.from(piece)))

/** `encodeURIComponent`, which a lone surrogate does not make throw. */
export const percentEncoded = (text: string): string => encodeURIComponent(Buffer.from(text).toString())

/** A recorded answer whose body the file holds after content-encoding. */
export const decodedResponse = (
  status: number,
  headers: ReadonlyArray<Header>,
  body: string | Buffer,
): RawResponse => ({
  status,
  headers: without(headers, /^content-encoding$/i),
  body: bytesFor(body, headers),
})
