/** One header line. Names keep the case they had on the wire; repeats keep their order. */
export type Header = readonly [name: string, value: string]

export type Side = "legacy" | "candidate"

/**
 * A step that drives a target. Besides HTTP's own methods there are three that name other work:
 * `PUBLISH /<tap>/<destination>` sends a message, `JOB /<name>` runs a job, `DECIDE /<event id>` asks decision logic.
 */
export interface Request {
  readonly method: string
  /** Path and query exactly as sent. */
  readonly path: string
  readonly headers: ReadonlyArray<Header>
  readonly body: Body
}

export interface Response {
  readonly status: number
  readonly headers: ReadonlyArray<Header>
  readonly body: Body
}

/** A masked body, after content-encoding and charset. No body is the empty text. */
export type Body =
  | { readonly kind: "text"; readonly text: string }
  /** Bytes that cannot be inspected, kept only where the class's sign-off allows it. `digest` is what is compared. */
  | { readonly kind: "binary"; readonly digest: string; readonly base64: string }
  /** A keyed digest of bytes that cannot be inspected. `problem` is set when they are not what their headers say. */
  | { readonly kind: "digest"; readonly digest: string; readonly size: number; readonly problem?: string }
  | { readonly kind: "parts"; readonly parts: ReadonlyArray<Part> }

export interface Part {
  readonly headers: ReadonlyArray<Header>
  readonly body: Body
}

/** The first name in a side effect's field, in the order in which effects are compared. */
export const CHANNELS = ["events", "outbox", "rows", "calls"] as const
export type Channel = (typeof CHANNELS)[number]

/** Something a step did besides answering. It is compared at `<channel>['<name>'][n]`. */
export interface SideEffect {
  readonly channel: Channel
  /** The destination, table or upstream. */
  readonly name: string
  /** A JSON object whose members stand beside `headers` and `body`: a message's key, a row's columns, a call's path. */
  readonly attributes: string
  /**
   * Order is compared only among effects of one lane (a message key, a primary key). Lanes are numbered within their
   * step, so they hold no data. Effects without one share a single lane.
   */
  readonly lane?: number
  readonly headers?: ReadonlyArray<Header>
  readonly body?: Body
  /** What an outbound call was answered. It is served again at replay, and never compared. */
  readonly answer?: Response
}

export interface Observation {
  readonly response: Response
  readonly effects?: ReadonlyArray<SideEffect>
}

/** Stands for a side's own host and port in all that is stored, so that no fixture depends on where it was recorded. */
export const OWN_HOST = "own-origin.invalid"

export const NO_BODY: Body = { kind: "text", text: "" }

const READS: ReadonlySet<string> = new Set(["GET", "HEAD", "OPTIONS", "TRACE", "DECIDE"])

export const isWrite = (request: { readonly method: string }): boolean => !READS.has(request.method)

/** The first value of a header. `name` is lower case. */
export const headerOf = (headers: ReadonlyArray<Header>, name: string): string | undefined => {
  for (const header of headers) {
    if (header[0].length === name.length && header[0].toLowerCase() === name) return header[1]
  }
  return undefined
}

/** The media type in lower case, without parameters; empty when none is declared. */
export const mediaTypeOf = (headers: ReadonlyArray<Header>): string => {
  const declared = headerOf(headers, "content-type") ?? ""
  const end = declared.indexOf(";")
  return (end < 0 ? declared : declared.slice(0, end)).trim().toLowerCase()
}

/** Headers from the flat name, value, name, value list that Node and undici give. */
export const pairHeaders = (flat: ReadonlyArray<string | Buffer>): Array<Header> => {
  const headers: Array<Header> = []
  for (let at = 0; at + 1 < flat.length; at += 2) {
    headers.push([flat[at]!.toString("latin1"), flat[at + 1]!.toString("latin1")])
  }
  return headers
}

export const flatHeaders = (headers: ReadonlyArray<Header>): Array<string> => {
  const flat: Array<string> = []
  for (const header of headers) flat.push(header[0], header[1])
  return flat
}

const HOP_BY_HOP =
  /^(?:connection|keep-alive|proxy-connection|proxy-authorization|te|trailer|transfer-encoding|upgrade|expect)$/i

/** Whether a header belongs to one connection, so that a proxy does not pass it on. */
export const isHopByHop = (name: string): boolean => HOP_BY_HOP.test(name)
