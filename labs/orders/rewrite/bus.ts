import { Client } from "@stomp/stompjs"
import { TCPWrapper } from "@stomp/tcp-wrapper"
import { Kafka, logLevel, Partitioners } from "kafkajs"
import { setTimeout as sleep } from "node:timers/promises"
import { pool } from "./database.ts"
import { addressOf, fault } from "./environment.ts"

const broker = new URL(`stomp://${addressOf("REWRITE_STOMP")}`)
const stomp = new Client({ webSocketFactory: () => new TCPWrapper(broker.hostname, Number(broker.port)) })

const signals = new Kafka({ brokers: [addressOf("REWRITE_KAFKA")], logLevel: logLevel.ERROR }).producer({
  createPartitioner: Partitioners.DefaultPartitioner,
})

export const publish = (topic: string, body: string): void =>
  stomp.publish({ destination: `/topic/${topic}`, headers: { "content-type": "application/json" }, body })

export const signal = async (key: string, fields: object): Promise<void> => {
  await signals.connect()
  await signals.send({ topic: "txn.signals.high", messages: [{ key, value: JSON.stringify(fields) }] })
}

/** Handles a queue's messages one at a time, in order. */
export const consume = (queue: string, handle: (body: string) => Promise<void>): void => {
  let handled = Promise.resolve()
  stomp.onConnect = () =>
    stomp.subscribe(`/queue/${queue}`, ({ body }) => (handled = handled.then(() => handle(body)).catch(console.error)))
  stomp.activate()
}

export const relayOutbox = async (): Promise<never> => {
  const copies = fault === "drop-event" ? 0 : fault === "duplicate-event" ? 2 : 1
  for (; ; await sleep(25)) {
    const { rows } = await pool.query("SELECT id, topic, message::text FROM outbox WHERE sent_at IS NULL ORDER BY id")
    for (const { id, topic, message } of rows) {
      if (!stomp.connected) break
      for (let copy = 0; copy < copies; copy++) publish(topic, message)
      await pool.query("UPDATE outbox SET sent_at = now() WHERE id = $1", [id])
    }
  }
}
