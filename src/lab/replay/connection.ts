// oxlint-disable-next-line typescript/triple-slash-reference -- an ambient module cannot be imported
/// <reference path="./undici.d.ts" />
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Readable } from "node:stream"
import Pool from "undici/lib/dispatcher/pool.js"
import type { Unanswered } from "../../kernel/model/answer.ts"
import { flatHeaders, type Header, pairHeaders } from "../../kernel/model/exchange.ts"
import { inMebibytes, LIMITS } from "../../kernel/model/limits.ts"
import { NO_BYTES, type RawResponse } from "../../kernel/model/raw.ts"
import type { Target } from "../../kernel/services/lab.ts"

export interface Outbound {
  readonly method: string
  readonly path: string
  readonly headers: ReadonlyArray<Header>
  readonly body: Buffer | Readable | undefined
}

/** Sees a response as it arrives. `chunk` gives false to pause it until `resume` is called. */
export interface Relay {
  readonly head: (status: number, headers: ReadonlyArray<Header>, statusText: string, resume: () => void) => void
  readonly chunk: (bytes: Buffer) => boolean
  /** Is given the way to end the exchange early. */
  readonly started: (abort: () => void) => void
}

export interface Lost extends Unanswered {
  /** The connection closed before any of an answer came, as one that was idle for too long does. */
  readonly isStale: boolean
}

/** One request and its whole response. With a relay there is no deadline, and a body past the limit still flows. */
export type Exchange = (request: Outbound, relay?: Relay) => Promise<RawResponse | Lost>

const CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: "nothing is listening there",
  ECONNRESET: "the connection was reset",
  EPIPE: "the connection was reset",
  UND_ERR_SOCKET: "the connection closed before the answer was complete",
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "the body is shorter than its Content-Length",
}
const STALE = new Set(["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"])

/** Keep-alive connections to one target and no other: no redirect is followed and no proxy is used. */
export const connect = (target: Target): Effect.Effect<Exchange, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { side, socketPath, ca } = target
    const { timeoutMs } = target.unit.adapterSettings[side]
    const { origin, pathname } = new URL(target.url)
    const base = pathname.replace(/\/$/, "")
    const options = { headersTimeout: 0, bodyTimeout: 0, keepAliveTimeout: 1000, maxHeaderSize: 256 * 1024 }
    const pool = yield* Effect.acquireRelease(
      Effect.sync(() => new Pool(origin, { ...options, socketPath, connect: { ca, timeout: timeoutMs } })),
      (open) => Effect.promise(() => open.destroy()),
    )
    const lost = (cause: string, isStale = false): Lost => ({
      failure: "unreachable",
      detail: `No complete answer from the ${side === "legacy" ? "legacy service" : side} at ${origin}: ${cause}.`,
      isStale,
    })
    const tooLarge: Lost = {
      failure: "too-large",
      detail: `A body from ${origin} is past the limit of ${inMebibytes(LIMITS.bodyBytes)}.`,
      isStale: false,
    }

    return ({ method, path, headers, body }, relay) =>
      new Promise((resolve) => {
        const chunks: Array<Buffer> = []
        let size = 0
        let status = 0
        let received: ReadonlyArray<Header> = []
        let abort: (() => void) | undefined
        let isOver = false
        const finish = (result: RawResponse | Lost): void => {
          isOver = true
          clearTimeout(deadline)
          resolve(result)
        }
        const giveUp = (result: Lost): false => (finish(result), abort?.(), false)
        const deadline =
          relay === undefined
            ? setTimeout(() => giveUp(lost(`none came within ${timeoutMs} ms`)), timeoutMs)
            : undefined
        pool.dispatch(
          { method, path: base + path, headers: flatHeaders(headers), body, idempotent: false },
          {
            onConnect(stop) {
              abort = stop
              if (isOver) stop()
              else relay?.started(stop)
            },
            onHeaders(code, lines, resume, statusText) {
              if (code < 200) return true
              status = code
              received = pairHeaders(lines)
              relay?.head(code, received, statusText, resume)
              // These have no body whatever their Content-Length says, and undici would hold them to it.
              if (code === 204 || code === 304) finish({ status, headers: received, body: NO_BYTES })
              return true
            },
            onData(chunk) {
              size += chunk.length
              if (size <= LIMITS.bodyBytes) chunks.push(chunk)
              else if (relay === undefined) return giveUp(tooLarge)
              else chunks.length = 0
              return relay?.chunk(chunk) ?? true
            },
            onComplete() {
              const bytes = chunks.length > 1 ? Buffer.concat(chunks) : (chunks[0] ?? NO_BYTES)
              finish(size > LIMITS.bodyBytes ? tooLarge : { status, headers: received, body: bytes })
            },
            onError({ code = "", message }: NodeJS.ErrnoException) {
              finish(lost(CAUSES[code] ?? message, status === 0 && STALE.has(code)))
            },
          },
        )
      })
  })
