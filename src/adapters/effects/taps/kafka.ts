import kafkajs, { type IHeaders, type ISocketFactory, type Producer, type SASLOptions } from "kafkajs"
import { randomUUID } from "node:crypto"
import type { Header } from "../../../kernel/model/exchange.ts"
import type { Tap } from "../../../kernel/model/tap.ts"
import type { TapSettingsOf } from "../../../kernel/settings/effects.ts"
import { textOfBytes } from "../columns.ts"
import type { Server } from "../server.ts"
import { addCodecs } from "./kafka-codecs.ts"
import { Progress } from "./progress.ts"
import { dial } from "./socket.ts"

/** A broker closes a connection that has been idle for some minutes, and no message is lost by that. */
const IDLE_MS = 60_000

/** How long the broker holds an empty fetch. A message ends the wait, but closing the tap has to sit it out. */
const FETCH_WAIT_MS = 20

const headersOf = (headers: IHeaders = {}): Array<Header> =>
  Object.entries(headers).flatMap(([name, values]) =>
    [values].flat().map((value): Header => [name, textOfBytes(Buffer.from(value ?? ""))]),
  )

const grouped = (headers: ReadonlyArray<Header>): IHeaders =>
  Object.fromEntries(headers.map(([name]) => [name, headers.filter((each) => each[0] === name).map((each) => each[1])]))

export const kafkaTap = (
  server: Server,
  settings: TapSettingsOf<"kafka">,
  allows: (host: string, port: number) => boolean,
): Tap => ({
  attach: async (sink) => {
    addCodecs()
    const progress = new Progress()
    const fail = (cause: unknown): void => {
      progress.fail(cause)
      sink.lost(cause)
    }
    const sockets = new AbortController()
    sink.defer(() => sockets.abort())
    const socketFactory: ISocketFactory = ({ host, port, onConnect }) => {
      sockets.signal.throwIfAborted()
      if (!allows(host, port)) throw new Error(`the cluster advertises ${host}, which is not in \`allowHosts\``)
      let heard = performance.now()
      const socket = dial({ host, port, tls: server.tls }, onConnect)
      const destroy = (): unknown => socket.destroy()
      sockets.signal.addEventListener("abort", destroy)
      return socket
        .on("data", () => (heard = performance.now()))
        .on("close", () => sockets.signal.removeEventListener("abort", destroy))
        .on("error", fail)
        .on("end", () => {
          const expected = socket.writableEnded || performance.now() - heard > IDLE_MS
          if (!expected) fail(new Error("the broker closed the connection"))
        })
    }
    const { user: username, password = "" } = server
    const kafka = new kafkajs.Kafka({
      clientId: "parity-harness",
      brokers: [`${server.host}:${server.port}`],
      sasl:
        username === undefined
          ? undefined
          : ({ mechanism: settings.sasl ?? "plain", username, password } as SASLOptions),
      socketFactory,
      logLevel: kafkajs.logLevel.NOTHING,
      // Attaching is bounded as a whole, and the default of a second is too short for a busy machine.
      connectionTimeout: 30_000,
      // A fresh group's coordinator may take a moment to appear. A dropped socket has failed the tap before any retry.
      retry: { retries: 3, initialRetryTime: 100 },
    })

    const admin = kafka.admin({ retry: { retries: 0 } })
    sink.defer(() => admin.disconnect())
    await admin.connect()
    const ends = async (): Promise<Array<{ topic: string; partition: number; offset: string }>> => {
      const all = settings.topics.map(async (topic) =>
        (await admin.fetchTopicOffsets(topic)).map(({ partition, offset }) => ({ topic, partition, offset })),
      )
      return (await Promise.all(all)).flat()
    }

    /** By partition, the offset of the first record that has not been reported. */
    const next = new Map<string, bigint>()
    const consumer = kafka.consumer({
      groupId: `parity-harness-${randomUUID()}`,
      allowAutoTopicCreation: false,
      maxWaitTimeInMs: FETCH_WAIT_MS,
      retry: { retries: 3, initialRetryTime: 100, restartOnFailure: async () => false },
    })
    sink.defer(() => consumer.disconnect())
    consumer.on(consumer.events.CRASH, ({ payload }) => fail(payload.error))
    // This also fires for a batch of nothing but transaction markers, which take up offsets.
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload: { topic, partition, lastOffset } }) => {
      next.set(`${topic} ${partition}`, BigInt(lastOffset) + 1n)
      progress.moved()
    })
    let joined = false
    consumer.on(consumer.events.GROUP_JOIN, () => {
      if (joined) fail(new Error("its consumer group rebalanced"))
      joined = true
    })

    const starts = await ends()
    await consumer.connect()
    await consumer.subscribe({ topics: [...settings.topics] })
    const running = consumer.run({
      autoCommit: false,
      eachBatch: async ({ batch }) => {
        for (const { key, headers, value } of batch.messages) {
          const text = key === null ? undefined : textOfBytes(key)
          sink.message({ destination: batch.topic, key: text, headers: headersOf(headers), body: value })
        }
      },
    })
    // From fixed offsets: "the latest" would be decided by the first fetch, whenever that is.
    for (const start of starts) {
      next.set(`${start.topic} ${start.partition}`, BigInt(start.offset))
      consumer.seek(start)
    }
    await running
    await progress.until(() => joined)

    let producer: Producer | undefined
    return {
      flush: async () => {
        const read = new Map(next)
        const wanted = await ends()
        // The client would move to the new end by itself, past whatever came before it.
        const shorter = wanted.find(
          ({ topic, partition, offset }) => BigInt(offset) < (read.get(`${topic} ${partition}`) ?? 0n),
        )
        if (shorter !== undefined) throw new Error(`the topic ${shorter.topic} was made anew or lost records`)
        await progress.until(() =>
          wanted.every(({ topic, partition, offset }) => (next.get(`${topic} ${partition}`) ?? 0n) >= BigInt(offset)),
        )
      },
      publish: async ({ destination, key, headers = [], body }) => {
        if (producer === undefined) {
          const createPartitioner = kafkajs.Partitioners.DefaultPartitioner
          producer = kafka.producer({ createPartitioner, allowAutoTopicCreation: false, retry: { retries: 0 } })
          sink.defer(() => producer!.disconnect())
          await producer.connect()
        }
        await producer.send({ topic: destination, messages: [{ key, headers: grouped(headers), value: body }] })
      },
    }
  },
})
