import { Client } from "@stomp/stompjs"
import { TCPWrapper } from "@stomp/tcp-wrapper"
import { Kafka, logLevel, Partitioners } from "kafkajs"
import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import { pool } from "./database.ts"
import { addressOf, fault } from "./environment.ts"

const broker = new URL(`stomp://${addressOf("REWRITE_STOMP")}`)
const stomp = new Client({
  webSocketFactory: () => new TCPWrapper(broker.hostname, Number(broker.port)),
  heartbeatIncoming: 0,
  heartbeatOutgoing: 0,
})

const signals = new Kafka({
  brokers: [addressOf("REWRITE_KAFKA")],
  logLevel: logLevel.ERROR,
  connectionTimeout: 30_000,
}).producer({
  createPartitioner: Partitioners.DefaultPartitioner,
})

/** Resolves once the broker has the message. */
export const publish = (topic: string, body: string): Promise<unknown> =>
  new Promise((confirmed) => {
    const receipt = randomUUID()
    stomp.watchForReceipt(receipt, confirmed)
    stomp.publish({ destination: `/topic/${topic}`, headers: { "content-type": "application/json", receipt }, body })
  })

export const signal = async (key: string, fields: object): Promise<void> => {
  await signals.connect()
  await signals.send({ topic: "txn.signals.high", messages: [{ key, value: JSON.stringify(fields) }] })
}

/** Connects, and then handles a queue's messages one at a time, in order. */
export const consume = (queue: string, handle: (body: string) => Promise<void>): Promise<unknown> =>
  new Promise((connected) => {
    let handled = Promise.resolve()
    const enqueue = (body: string): unknown => (handled = handled.then(() => handle(body)).catch(console.error))
    stomp.onConnect = () => connected(stomp.subscribe(`/queue/${queue}`, ({ body }) => enqueue(body)))
    stomp.activate()
  })

const UNSENT = "SELECT id, topic, message::text FROM outbox WHERE sent_at IS NULL ORDER BY id"

export const untilRelayed = async (): Promise<void> => {
  while ((await pool.query(UNSENT)).rowCount !== 0) await sleep(5)
}

export const relayOutbox = async (): Promise<never> => {
  const copies = fault === "drop-event" ? 0 : fault === "duplicate-event" ? 2 : 1
  for (; ; await sleep(25)) {
    const { rows } = await pool.query(UNSENT)
    for (const { id, topic, message } of rows) {
      if (!stomp.connected) break
      for (let copy = 0; copy < copies; copy++) await publish(topic, message)
      await pool.query("UPDATE outbox SET sent_at = now() WHERE id = $1", [id])
    }
  }
}
