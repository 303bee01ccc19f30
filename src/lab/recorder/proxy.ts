import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { once } from "node:events"
import { createServer, type Server } from "node:http"
import type { AddressInfo } from "node:net"
import { setTimeout as sleep } from "node:timers/promises"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"
import { Recorder } from "../../kernel/services/recorder.ts"
import { connect } from "../replay/connection.ts"
import { Forwarding } from "./forward.ts"
import { GRACE_MS, keepsHost } from "./proxying.ts"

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
      const server = createServer(
        { requestTimeout: 0, maxHeaderSize: 256 * 1024, noDelay: true },
        (incoming, outgoing) => {
          underWay++
          const forwarding = new Forwarding(incoming, outgoing)
          outgoing.on("close", () => (underWay--, forwarding.closed()))
          handle(incoming.method!, (amend) => forwarding.run(exchange, keepHost, amend))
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
