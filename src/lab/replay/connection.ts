// oxlint-disable-next-line typescript/triple-slash-reference -- an ambient module cannot be imported
/// <reference path="./undici.d.ts" />
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Readable } from "node:stream"
import type { Dispatcher } from "undici"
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

/** How a request to one target can end without an answer. */
interface Losses {
  readonly lost: (cause: string, isStale?: boolean) => Lost
  readonly tooLarge: Lost
  readonly timeoutMs: number
}

/** Collects one response from undici. It is a class so that a request makes no closures. */
class Collector implements Dispatcher.DispatchHandler {
  private readonly chunks: Array<Buffer> = []
  private size = 0
  private status = 0
  private headers: ReadonlyArray<Header> = []
  private abort: (() => void) | undefined
  private isOver = false
  private readonly deadline: NodeJS.Timeout | undefined

  constructor(
    private readonly losses: Losses,
    private readonly relay: Relay | undefined,
    private readonly resolve: (result: RawResponse | Lost) => void,
  ) {
    this.deadline = relay === undefined ? setTimeout(Collector.expire, losses.timeoutMs, this) : undefined
  }

  private static expire(late: Collector): void {
    late.giveUp(late.losses.lost(`none came within ${late.losses.timeoutMs} ms`))
  }

  private finish(result: RawResponse | Lost): void {
    this.isOver = true
    clearTimeout(this.deadline)
    this.resolve(result)
  }

  private giveUp(result: Lost): false {
    this.finish(result)
    this.abort?.()
    return false
  }

  onConnect(abort: () => void): void {
    this.abort = abort
    if (this.isOver) abort()
    else this.relay?.started(abort)
  }

  onHeaders(status: number, lines: Array<Buffer>, resume: () => void, statusText: string): boolean {
    if (status < 200) return true
    this.status = status
    this.headers = pairHeaders(lines)
    this.relay?.head(status, this.headers, statusText, resume)
    // These have no body whatever their Content-Length says, and undici would hold them to it.
    if (status === 204 || status === 304) this.onComplete()
    return true
  }

  onData(chunk: Buffer): boolean {
    this.size += chunk.length
    if (this.size <= LIMITS.bodyBytes) this.chunks.push(chunk)
    else if (this.relay === undefined) return this.giveUp(this.losses.tooLarge)
    else this.chunks.length = 0
    return this.relay?.chunk(chunk) ?? true
  }

  onComplete(): void {
    const { status, headers, chunks } = this
    const body = chunks.length > 1 ? Buffer.concat(chunks) : (chunks[0] ?? NO_BYTES)
    this.finish(this.size > LIMITS.bodyBytes ? this.losses.tooLarge : { status, headers, body })
  }

  onError({ code = "", message }: NodeJS.ErrnoException): void {
    this.finish(this.losses.lost(CAUSES[code] ?? message, this.status === 0 && STALE.has(code)))
  }
}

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
    const losses: Losses = {
      timeoutMs,
      lost: (cause, isStale = false) => ({
        failure: "unreachable",
        detail: `No complete answer from the ${side === "legacy" ? "legacy service" : side} at ${origin}: ${cause}.`,
        isStale,
      }),
      tooLarge: {
        failure: "too-large",
        detail: `A body from ${origin} is past the limit of ${inMebibytes(LIMITS.bodyBytes)}.`,
        isStale: false,
      },
    }
    return ({ method, path, headers, body }, relay) =>
      new Promise((resolve) => {
        const request = { method, path: base + path, headers: flatHeaders(headers), body, idempotent: false }
        pool.dispatch(request, new Collector(losses, relay, resolve))
      })
  })
