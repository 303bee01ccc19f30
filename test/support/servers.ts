import { once } from "node:events"
import http from "node:http"
import type net from "node:net"
import { buffer } from "node:stream/consumers"
import { onTestFinished } from "vitest"
import { reservePort } from "../../src/lab/runtime/ports.ts"

export interface Seen {
  method: string
  path: string
  headers: http.IncomingHttpHeaders
  body: Buffer
}

export interface Reply {
  status?: number
  headers?: http.OutgoingHttpHeaders
  body?: string | Buffer
}

/** A reply, or a function that gives one. A function that gives none answers through `outgoing` by itself. */
export type Behaviour = Reply | ((seen: Seen, outgoing: http.ServerResponse) => Reply | void | Promise<Reply | void>)

/** A JSON reply. Text is sent as it is written. */
export const json = (body: unknown, more: Reply = {}): Reply => ({
  ...more,
  headers: { "content-type": "application/json", ...more.headers },
  body: typeof body === "string" ? body : JSON.stringify(body),
})

/** A loopback server that lives until the test ends. Its behaviour may be replaced at any time. */
export async function serve(behaviour: Behaviour) {
  const server = http.createServer(async (incoming, outgoing) => {
    const seen = {
      method: incoming.method!,
      path: incoming.url!,
      headers: incoming.headers,
      body: await buffer(incoming),
    }
    served.seen.push(seen)
    const reply = typeof served.behaviour === "function" ? await served.behaviour(seen, outgoing) : served.behaviour
    if (reply) outgoing.writeHead(reply.status ?? 200, reply.headers).end(reply.body)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  const served = {
    url: `http://127.0.0.1:${(server.address() as net.AddressInfo).port}`,
    behaviour,
    seen: [] as Seen[],
    close() {
      server.close().closeAllConnections()
    },
  }
  onTestFinished(served.close)
  return served
}

export interface Call {
  method?: string
  path?: string
  headers?: http.OutgoingHttpHeaders
  body?: string | Buffer
}

/** Sends one request, with its path untouched, and gives the bytes that came back. */
export async function call(origin: string, { method = "GET", path = "/", headers = {}, body }: Call = {}) {
  const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) }
  const request = http.request(origin, { method, path, headers: { ...length, ...headers }, agent: false }).end(body)
  const [response] = (await once(request, "response")) as [http.IncomingMessage]
  return { status: response.statusCode!, headers: response.headers, body: await buffer(response) }
}

/** A port that nothing else will be given while this process lives. */
export const freePort = async () => (await reservePort()).port
