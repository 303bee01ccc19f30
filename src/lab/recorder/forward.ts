import type { IncomingMessage, ServerResponse } from "node:http"
import { Readable } from "node:stream"
import { flatHeaders, type Header, headerOf, isHopByHop, pairHeaders } from "../../kernel/model/exchange.ts"
import { inMebibytes, LIMITS } from "../../kernel/model/limits.ts"
import { NO_BYTES, type RawResponse } from "../../kernel/model/raw.ts"
import type { Captured, Forward } from "../../kernel/services/recorder.ts"
import type { Exchange, Lost, Relay } from "../replay/connection.ts"
import { isRecorded } from "./proxying.ts"

const isEndToEnd = (header: Header): boolean => !isHopByHop(header[0])
const isNotHost = (header: Header): boolean => header[0].toLowerCase() !== "host"

/** Streams one request to legacy and its response back, keeping a copy of each. */
export class Forwarding implements Relay {
  private readonly chunks: Array<Buffer> = []
  private size = 0
  private abort: (() => void) | undefined
  private resume: (() => void) | undefined

  constructor(
    private readonly incoming: IncomingMessage,
    private readonly outgoing: ServerResponse,
  ) {}

  async run(exchange: Exchange, keepHost: boolean, amend: Parameters<Forward>[0]): Promise<Captured> {
    const { incoming } = this
    const method = incoming.method!
    // A client that takes this for a forward proxy names a host. It gets legacy all the same.
    const path = incoming.url![0] === "/" ? incoming.url! : incoming.url!.replace(/^https?:\/\/[^/?]*\/?/i, "/")
    const headers = pairHeaders(incoming.rawHeaders).filter(isEndToEnd)
    const hasBody =
      (incoming.headers["content-length"] ?? "0") !== "0" || incoming.headers["transfer-encoding"] !== undefined
    const sent = keepHost ? headers : headers.filter(isNotHost)
    const body = hasBody ? Readable.from(this.copying(), { objectMode: false }) : undefined
    const response = await exchange({ method, path, headers: amend?.(sent) ?? sent, body }, this)
    const skipped = this.end(response)
    if ("failure" in response) return { skipped: skipped ?? response.detail }
    if (this.size > LIMITS.bodyBytes)
      return { skipped: `A request's body is past the limit of ${inMebibytes(LIMITS.bodyBytes)}.` }
    if (hasBody && !incoming.complete) return { skipped: "Legacy answered before the request's body had arrived." }
    return {
      request: {
        method,
        path,
        headers: headers.filter(isRecorded),
        body: hasBody ? Buffer.concat(this.chunks) : NO_BYTES,
      },
      response,
      origin: `http://${headerOf(headers, "host") ?? ""}`,
    }
  }

  private async *copying(): AsyncGenerator<Buffer> {
    for await (const chunk of this.incoming as AsyncIterable<Buffer>) {
      if ((this.size += chunk.length) <= LIMITS.bodyBytes) this.chunks.push(chunk)
      yield chunk
    }
  }

  /** Ends the client's answer. Says so if the client had left. */
  private end(response: RawResponse | Lost): string | undefined {
    const { outgoing } = this
    const hasLeft = outgoing.destroyed
    if (!("failure" in response) || response.failure !== "unreachable") return void outgoing.end()
    if (outgoing.headersSent) outgoing.destroy()
    else outgoing.writeHead(502, { "content-type": "text/plain" }).end(`${response.detail}\n`)
    return hasLeft ? "The client left before the answer was complete." : undefined
  }

  /** Tells it that the client's answer is over, whole or not. */
  closed(): void {
    if (!this.outgoing.writableEnded) this.abort?.()
  }

  started(abort: () => void): void {
    this.abort = abort
  }

  head(status: number, headers: ReadonlyArray<Header>, statusText: string, resume: () => void): void {
    this.resume = resume
    this.outgoing.sendDate = false
    this.outgoing.writeHead(status, statusText.replace(/[^ -~]/g, "?"), flatHeaders(headers.filter(isEndToEnd)))
  }

  chunk(bytes: Buffer): boolean {
    const hasRoom = this.outgoing.write(bytes)
    if (!hasRoom) this.outgoing.once("drain", this.resume!)
    return hasRoom
  }
}
