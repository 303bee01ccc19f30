import { LRUCache } from "lru-cache"
import type { Header } from "../../../kernel/model/exchange.ts"
import type { Tap } from "../../../kernel/model/tap.ts"
import type { TapSettingsOf } from "../../../kernel/settings/effects.ts"
import { plainDestination } from "../names.ts"
import type { Server } from "../server.ts"
import { connectStomp } from "./stomp-connection.ts"

const BROKER_ASSIGNED =
  /^(?:destination|message-id|subscription|ack|timestamp|redelivered|content-length|original-destination|JMSXDeliveryCount)$/

/** What ActiveMQ fills in for a sender that said nothing. */
const DEFAULTS: Readonly<Record<string, string>> = { priority: "4", expires: "0" }

const NO_PAYLOAD =
  "a message has no payload, which is how ActiveMQ delivers a JMS MapMessage, ObjectMessage or StreamMessage over STOMP. " +
  "If the service sends none of those, set the tap's `emptyMessages` to true"

const isSenders = ([name, value]: Header): boolean => !BROKER_ASSIGNED.test(name) && DEFAULTS[name] !== value

export const stompTap = (server: Server, { topics, keyHeader, emptyMessages }: TapSettingsOf<"stomp">): Tap => ({
  attach: async (sink) => {
    // A message that two of the patterns match is delivered once for each.
    const deliveredBy = new LRUCache<string, string>({ max: 10_000 })
    const request = await connectStomp(server, sink, ({ headers, binaryBody }) => {
      const { destination = "", subscription = "" } = headers
      if (destination.startsWith("/topic/ActiveMQ.Advisory.")) return
      const id = `${destination} ${headers["message-id"]}`
      if ((deliveredBy.get(id) ?? subscription) !== subscription) return
      deliveredBy.set(id, subscription)
      if (!emptyMessages && binaryBody.length === 0 && !("content-length" in headers)) sink.blind(NO_PAYLOAD)
      sink.message({
        destination: plainDestination(destination),
        key: keyHeader === undefined ? undefined : headers[keyHeader],
        headers: Object.entries(headers).filter(isSenders).reverse(),
        body: Buffer.from(binaryBody),
      })
    })
    for (const [id, destination] of topics.entries()) {
      // Dispatched in the sender's own thread, a message that the broker has accepted is ahead of any later receipt.
      await request("SUBSCRIBE", { id: String(id), destination, ack: "auto", "activemq.dispatchAsync": "false" })
    }
    let flushes = 0
    return {
      // An empty transaction needs no permission and leaves nothing behind. Its two frames take turns.
      flush: () => request(flushes++ % 2 === 0 ? "BEGIN" : "ABORT", { transaction: "flush" }),
      publish: ({ destination, key, headers = [], body }) =>
        request(
          "SEND",
          {
            ...Object.fromEntries(headers.filter(isSenders)),
            ...(key === undefined || keyHeader === undefined ? {} : { [keyHeader]: key }),
            destination: /^(?:queue|exchange)\//.test(destination) ? `/${destination}` : `/topic/${destination}`,
          },
          Buffer.from(body ?? ""),
        ),
    }
  },
})
