import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { once } from "node:events"
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { Readable } from "node:stream"
import { setTimeout as sleep } from "node:timers/promises"
import { flatHeaders, type Header, isHopByHop, pairHeaders } from "../../kernel/model/exchange.ts"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"
import { inMebibytes, LIMITS } from "../../kernel/model/limits.ts"
import { NO_BYTES } from "../../kernel/model/raw.ts"
import { type Captured, type Forward, Recorder } from "../../kernel/services/recorder.ts"
import { connect, type Exchange } from "../replay/connection.ts"
import { GRACE_MS, isRecorded, keepsHost } from "./proxying.ts"

const isEndToEnd = ([name]: Header): boolean => !isHopByHop(name)

/** Streams one request to legacy and its response back, keeping a copy of each. */
const forward = async (
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  exchange: Exchange,
  keepHost: boolean,
  amend: Parameters<Forward>[0],
): Promise<Captured> => {
  const method = incoming.method!
  // A client that takes this for a forward proxy names a host. It gets legacy all the same.
  const path = incoming.url!.replace(/^https?:\/\/[^/?]*\/?/i, "/")
  const headers = pairHeaders(incoming.rawHeaders).filter(isEndToEnd)
  const { host = "", "content-length": length = "0", "transfer-encoding": encoding } = incoming.headers
  const chunks: Array<Buffer> = []
  let size = 0
  async function* copying(): AsyncGenerator<Buffer> {
    for await (const chunk of incoming as AsyncIterable<Buffer>) {
      if ((size += chunk.length) <= LIMITS.bodyBytes) chunks.push(chunk)
      yield chunk
    }
  }
  const hasBody = length !== "0" || encoding !== undefined
  const sent = keepHost ? headers : headers.filter(([name]) => name.toLowerCase() !== "host")
  const response = await exchange(
    {
      method,
      path,
      headers: amend?.(sent) ?? sent,
      body: hasBody ? Readable.from(copying(), { objectMode: false }) : undefined,
    },
    {
      started: (abort) => outgoing.on("close", () => outgoing.writableEnded || abort()),
      head: (status, received, statusText, resume) => {
        outgoing.sendDate = false
        outgoing
          .on("drain", resume)
          .writeHead(status, statusText.replace(/[^ -~]/g, "?"), flatHeaders(received.filter(isEndToEnd)))
      },
      chunk: (bytes) => outgoing.write(bytes),
    },
  )
  if ("failure" in response && response.failure === "unreachable") {
    const skipped = outgoing.destroyed ? "The client left before the answer was complete." : response.detail
    if (outgoing.headersSent) outgoing.destroy()
    else outgoing.writeHead(502, { "content-type": "text/plain" }).end(`${response.detail}\n`)
    return { skipped }
  }
  outgoing.end()
  if ("failure" in response) return { skipped: response.detail }
  if (size > LIMITS.bodyBytes)
    return { skipped: `A request's body is past the limit of ${inMebibytes(LIMITS.bodyBytes)}.` }
  if (hasBody && !incoming.complete) return { skipped: "Legacy answered before the request's body had arrived." }
  const request = {
    method,
    path,
    headers: headers.filter(isRecorded),
    body: hasBody ? Buffer.concat(chunks) : NO_BYTES,
  }
  return { request, response, origin: `http://${host}` }
}

const stop = async (server: Server, underWay: () => number): Promise<void> => {
  server.close()
  for (let waited = 0; underWay() > 0 && waited < GRACE_MS; waited += 10) await sleep(10)
  server.closeAllConnections()
}

/** The built-in recorder: a streaming reverse proxy. */
export const RecorderProxy: Layer.Layer<Recorder> = Layer.succeed(Recorder, {
  listen: ({ host, port, target, handle }) =>
    Effect.gen(function* () {
      const exchange = yield* connect(target)
      const keepHost = keepsHost(target)
      let underWay = 0
      const done = (): void => void underWay--
      const server = createServer(
        { requestTimeout: 0, maxHeaderSize: 256 * 1024, noDelay: true },
        (incoming, outgoing) => {
          underWay++
          outgoing.on("close", done)
          handle(incoming.method!, (amend) => forward(incoming, outgoing, exchange, keepHost, amend))
        },
      )
      server.on("clientError", ({ code = "" }: NodeJS.ErrnoException, socket) => {
        if (!code.startsWith("HPE_") || !socket.writable) return void socket.destroy()
        socket.end("HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n")
        handle("GET", async () => ({ skipped: `The client's request is not valid HTTP/1.1 (${code}).` }))
      })
      yield* Effect.acquireRelease(
        Effect.tryPromise({
          try: () => once(server.listen(port, host), "listening"),
          catch: (cause) =>
            new InvalidInput({
              problem: `Cannot listen on ${host}:${port}: ${messageOf(cause)}`,
              next: "Give --listen a free port of this machine.",
            }),
        }),
        () => Effect.promise(() => stop(server, () => underWay)),
      )
      return `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`
    }),
})
