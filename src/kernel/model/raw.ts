import type { Header, SideEffect } from "./exchange.ts"

// Unmasked traffic. It lives in memory and in the encrypted vault, and is never logged, printed or put in an error.

export interface RawRequest {
  readonly method: string
  readonly path: string
  /** Without `Host`, `Content-Length` and hop-by-hop headers, which the sender sets. */
  readonly headers: ReadonlyArray<Header>
  readonly body: Buffer
}

export interface RawResponse {
  readonly status: number
  readonly headers: ReadonlyArray<Header>
  readonly body: Buffer
}

export interface RawSideEffect extends Omit<SideEffect, "body" | "answer"> {
  readonly body?: Buffer
  readonly answer?: RawResponse
}

export interface RawObservation {
  readonly response: RawResponse
  readonly effects?: ReadonlyArray<RawSideEffect>
}

/** From each token to the value it stands for. */
export type Secrets = ReadonlyMap<string, string>

/** What replaying one fixture needs and masking took away. */
export interface Sealed {
  readonly request: RawRequest
  /** The answers to the step's outbound calls, in the order of the effects that have one. */
  readonly answers: ReadonlyArray<RawResponse>
  /** The secrets that stand in the request and in those answers. */
  readonly secrets: Secrets
}

export const NO_BYTES: Buffer = Buffer.alloc(0)
export const NO_SECRETS: Secrets = new Map()
