import kafkajs from "kafkajs"
import mysql from "mysql2/promise"
import { once } from "node:events"
import { cpSync } from "node:fs"
import http from "node:http"
import type { AddressInfo } from "node:net"
import path from "node:path"
import pg from "pg"
import { connectStomp } from "../../src/adapters/effects/taps/stomp-connection.ts"
import { type Bench, type Job, type Result, seconds, Shop, whole } from "../support/bench.ts"

const STEPS = 200
const BURST = 20_000
const NOTE = "x".repeat(100)
const TABLE = "CREATE TABLE bench (id INT PRIMARY KEY, total DECIMAL(10,2), note TEXT)"

/** A tap's settings, and what a service does to cause one effect for each id. */
interface Source {
  readonly tap: object
  readonly cause: (ids: Array<number>) => Promise<unknown>
  readonly reset?: () => Promise<unknown>
  readonly close: () => unknown
}

const payloadOf = (id: number): string => JSON.stringify({ id, total: 12.5, note: NOTE })

const database = (tap: object, sql: (text: string) => Promise<unknown>, close: () => unknown): Source => ({
  tap: { ...tap, tables: ["bench"] },
  cause: (ids) => sql(`INSERT INTO bench VALUES ${ids.map((id) => `(${id}, 12.5, '${NOTE}')`).join()}`),
  reset: () => sql("TRUNCATE bench"),
  close,
})

/** By the name of its server in the Orders lab. */
const SOURCES: Readonly<Record<string, (address: string) => Promise<Source>>> = {
  stomp: async (url) => {
    let close = (): unknown => undefined
    const server = { host: "127.0.0.1", port: Number(url.split(":")[1]), path: "" }
    const send = await connectStomp(server, { lost: () => {}, defer: (given) => (close = given) }, () => {})
    const one = (id: number): Promise<void> => send("SEND", { destination: "/topic/bench" }, Buffer.from(payloadOf(id)))
    return { tap: { kind: "stomp", url, topics: ["/topic/bench"] }, cause: (ids) => Promise.all(ids.map(one)), close }
  },
  kafka: async (url) => {
    const kafka = new kafkajs.Kafka({ brokers: [url], logLevel: kafkajs.logLevel.NOTHING })
    const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner })
    await producer.connect()
    return {
      tap: { kind: "kafka", url, topics: ["bench"] },
      cause: (ids) =>
        producer.send({ topic: "bench", messages: ids.map((id) => ({ key: `${id}`, value: payloadOf(id) })) }),
      close: () => producer.disconnect(),
    }
  },
  mysql: async (address) => {
    const url = `mysql://root@${address}/orders`
    const session = await mysql.createConnection(url)
    await session.query(TABLE)
    return database(
      { kind: "mysql", url },
      (text) => session.query(text),
      () => session.end(),
    )
  },
  postgres: async (address) => {
    const url = `postgres://orders@${address}/postgres`
    const session = new pg.Client(url)
    await session.connect()
    await session.query(`${TABLE}; ALTER TABLE bench REPLICA IDENTITY FULL`)
    return database(
      { kind: "postgres", url },
      (text) => session.query(text),
      () => session.end(),
    )
  },
}

async function* measure(bench: Bench, name: string, { tap, cause, reset }: Source): AsyncGenerator<Result> {
  const service = http.createServer(async (request, response) => {
    const [first, count] = request.url!.split("/").slice(-2).map(Number)
    await (count ? cause(Array.from({ length: count }, (_, at) => first! + at)) : reset?.())
    response.end()
  })
  await once(service.listen(0, "127.0.0.1"), "listening")
  try {
    const url = `http://127.0.0.1:${(service.address() as AddressInfo).port}`
    // The service has done its work by the time it answers, so a recording need not wait long.
    const legacy = { url, reset: { request: "POST /reset" }, effects: { [name]: { ...tap, settleMs: 10 } } }
    const adapter = {
      legacy,
      candidate: { ...legacy, url: `${url}/rewrite`, sources: ["*.ts"] },
      units: { api: { mutations: true } },
    }
    const shop = await Shop.open(bench, {}, { adapters: { shop: adapter } })
    const verify = async (steps: number, effects: number): Promise<{ seconds: number }> => {
      await shop.record(steps, (number) => `POST /${number}/${effects}`)
      return shop.verify()
    }
    const [least, steps, burst] = [await verify(1, 1), await verify(STEPS + 1, 1), await verify(1, BURST)]
    const perStepMs = ((steps.seconds - least.seconds) * 1000) / (2 * STEPS)
    yield {
      job: `verify with the ${name} tap`,
      measured:
        `one step ${seconds(least)}, each further step ${perStepMs.toFixed(1)} ms a side, ` +
        `one step of ${whole(BURST)} effects ${seconds(burst)}`,
    }
  } finally {
    service.close().closeAllConnections()
  }
}

/** What watching costs, on the servers of the Orders lab. It needs `npm run labs:setup`. */
export const tapsJob: Job = async function* (bench) {
  const lab = await Shop.open(bench)
  cpSync("labs/orders", path.join(lab.folder, "labs/orders"), { recursive: true })
  try {
    const { addresses } = JSON.parse((await lab.must("lab", "up", "orders")).stdout)
    for (const [name, open] of Object.entries(SOURCES)) {
      const source = await open(addresses[name])
      try {
        yield* measure(bench, name, source)
      } finally {
        await source.close()
      }
    }
  } finally {
    await lab.must("lab", "down", "orders")
  }
}
