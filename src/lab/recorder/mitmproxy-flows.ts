import { createInterface } from "node:readline"
import type { Duplex } from "node:stream"
import { pairHeaders } from "../../kernel/model/exchange.ts"
import type { Captured, Listen } from "../../kernel/services/recorder.ts"
import type { Message } from "./mitmproxy-addon.ts"
import { isRecorded } from "./proxying.ts"

const capturedOf = ({ origin, request, response }: Extract<Message, { type: "answered" }>): Captured => ({
  origin,
  request: {
    ...request,
    headers: pairHeaders(request.headers).filter(isRecorded),
    body: Buffer.from(request.body, "base64"),
  },
  response: { ...response, headers: pairHeaders(response.headers), body: Buffer.from(response.body, "base64") },
})

export interface Flows {
  /** The port that mitmproxy listens on, once it does. */
  readonly port: () => number | undefined
  /** Passes no more requests on, and settles when those under way have ended. */
  readonly drain: () => Promise<unknown>
}

/** Turns the addon's messages into calls of `handle`. */
export const followFlows = (pipe: Duplex, handle: Listen["handle"]): Flows => {
  const underWay = new Map<string, (end: Captured) => void>()
  const ends = new Set<Promise<Captured>>()
  let port: number | undefined
  let draining = false
  const stopped = { skipped: "mitmproxy stopped before the answer was complete." }

  const arrived = ({ id, method, headers }: Extract<Message, { type: "request" }>): void => {
    const end = new Promise<Captured>((resolve) => underWay.set(id, resolve)).finally(() => {
      underWay.delete(id)
      ends.delete(end)
    })
    ends.add(end)
    handle(method, (amend = (same) => same) => {
      pipe.write(`${JSON.stringify({ id, headers: amend(pairHeaders(headers)) })}\n`)
      return end
    })
  }

  pipe.on("close", () => {
    for (const settle of underWay.values()) settle(stopped)
  })
  createInterface({ input: pipe })
    .on("error", () => {})
    .on("line", (line) => {
      // A line is cut short only when mitmproxy dies in the middle of it.
      if (!line.endsWith("}") || pipe.readableEnded) return
      const message = JSON.parse(line) as Message
      if (message.type === "listening") port = message.port
      else if (message.type === "answered") underWay.get(message.id)?.(capturedOf(message))
      else if (message.type === "failed") underWay.get(message.id)?.({ skipped: message.why })
      else if (!draining) arrived(message)
    })
  return {
    port: () => port,
    drain: () => {
      draining = true
      return Promise.all(ends)
    },
  }
}
