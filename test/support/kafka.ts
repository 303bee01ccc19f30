import kafkajs from "kafkajs"
import { onTestFinished } from "vitest"
import { daemon, installed } from "./daemon.ts"

/** librdkafka's mock of the wire protocol, with topics of four partitions made on first use. Call `stop`. */
export async function startKafkaMock() {
  const { port, stop } = await daemon(
    [installed("/usr/bin/kcat"), "-C", "-b", "127.0.0.1:1", "-X", "test.mock.num.brokers=1", "-t", "unused"],
    /replaced with 127\.0\.0\.1:(\d+)/,
  )
  const address = `127.0.0.1:${port}`
  return {
    address,
    stop,
    /** An application's own producer, until the test ends. */
    async producer() {
      const kafka = new kafkajs.Kafka({ brokers: [address], logLevel: kafkajs.logLevel.NOTHING })
      const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner })
      onTestFinished(() => producer.disconnect())
      await producer.connect()
      return producer
    },
  }
}
