import * as Either from "effect/Either"
import { once } from "node:events"
import http from "node:http"
import https from "node:https"
import { type Header, headerOf, isHopByHop, pairHeaders } from "../../../kernel/model/exchange.ts"
import { messageOf } from "../../../kernel/model/failure.ts"
import { inMebibytes, LIMITS } from "../../../kernel/model/limits.ts"
import type { RawRequest, RawResponse, RawSideEffect } from "../../../kernel/model/raw.ts"
import type { Driver } from "../driver.ts"
import type { Server } from "../server.ts"
import { callLineOf, type RecordedCall, recordedCalls, takeAnswer } from "./recorded-calls.ts"

const UNRECORDED: RawResponse = {
  status: 502,
  headers: [["content-type", "application/json"]],
  body: Buffer.from('{"error":"parity-harness has no recorded answer for this call"}'),
}

const endToEnd = (message: http.IncomingMessage): Array<Header> =>
  pairHeaders(message.rawHeaders).filter(([name]) => !isHopByHop(name) && !/^(?:host|content-length)$/i.test(name))

const bodyOf = async (message: http.IncomingMessage): Promise<Buffer> => {
  const chunks: Array<Buffer> = []
  let size = 0
  for await (const chunk of message as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > LIMITS.bodyBytes) throw new Error(`a body is over ${inMebibytes(LIMITS.bodyBytes)}`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** Sends the call once, to the one upstream, whatever host the call names. */
const forward = async (upstream: Server, call: RawRequest, signal: AbortSignal): Promise<RawResponse> => {
  const { host, port, user, password = "", tls } = upstream
  const base = new URL(`http${tls ? "s" : ""}://${host.includes(":") ? `[${host}]` : host}:${port}/${upstream.path}`)
  const prefix = base.pathname.replace(/\/$/, "")
  const headers: Array<Header> = [["host", base.host], ...call.headers]
  if (call.body.length > 0 || !/^(?:GET|HEAD)$/.test(call.method))
    headers.push(["content-length", `${call.body.length}`])
  if (user !== undefined && headerOf(headers, "authorization") === undefined) {
    headers.push(["authorization", `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`])
  }
  const options = { host, port, ...tls, method: call.method, path: prefix + call.path, headers: headers.flat() }
  const request = (tls ? https : http)
    .request({ ...options, agent: false, signal } as https.RequestOptions)
    .end(call.body)
  const [response] = (await once(request, "response")) as [http.IncomingMessage]
  // A client that followed such a redirect as it stands would reach the real upstream at replay.
  const viaStub = ([name, value]: Header): Header =>
    name.toLowerCase() === "location" && value.startsWith(`${base.origin}${prefix}/`)
      ? [name, value.slice(base.origin.length + prefix.length)]
      : [name, value]
  return { status: response.statusCode!, headers: endToEnd(response).map(viaStub), body: await bodyOf(response) }
}

/** Stands in for one upstream. `upstream` is where calls go while recording, or why they cannot. */
export const httpStub = (name: string, listen: Server, upstream: Either.Either<Server, string>): Driver => ({
  attach: async (sink) => {
    const closing = new AbortController()
    /** Set only from the start of a step that is being recorded. */
    let forwardTo: Server | undefined
    let unused: Array<RecordedCall> = []
    /** Calls are reported in the order in which they came, whichever is answered first. */
    let reported = Promise.resolve()

    const answer = async (incoming: http.IncomingMessage, outgoing: http.ServerResponse): Promise<RawSideEffect> => {
      const call = {
        method: incoming.method!,
        path: incoming.url!,
        headers: endToEnd(incoming),
        body: await bodyOf(incoming),
      }
      const line = callLineOf(call.method, call.path)
      const known =
        forwardTo !== undefined && call.path.startsWith("/")
          ? await forward(forwardTo, call, closing.signal)
          : takeAnswer(unused, line, call.body)
      const { status, headers, body } = known ?? UNRECORDED
      outgoing
        .writeHead(status, [
          ...headers.filter(([header]) => !/^content-length$/i.test(header)).flat(),
          "content-length",
          `${body.length}`,
        ])
        .end(body)
      return {
        channel: "calls",
        name,
        attributes: JSON.stringify(line),
        headers: call.headers,
        body: call.body,
        answer: known,
      }
    }

    const server = http.createServer((incoming, outgoing) => {
      const call = answer(incoming, outgoing).catch((cause) => {
        outgoing.destroy()
        sink.lost(`a call could not be completed: ${messageOf(cause)}`)
      })
      reported = Promise.all([call, reported]).then(([effect]) => effect && sink.call(effect))
    })
    sink.defer(() => {
      closing.abort()
      return new Promise((closed) => server.close(closed).closeAllConnections())
    })
    // Closing an idle connection races with the client's next call on it.
    server.keepAliveTimeout = 0
    await once(server.listen(listen.port, listen.host), "listening")
    server.on("error", sink.lost)
    return {
      flush: () => reported,
      begin: (expectation) => {
        unused = expectation === undefined ? [] : recordedCalls(name, expectation)
        forwardTo = expectation === undefined ? Either.getOrThrowWith(upstream, (why) => new Error(why)) : undefined
      },
    }
  },
})
