import { Client, Connection } from "@temporalio/client"
import { reservePort } from "../../src/lab/runtime/ports.ts"
import { serverFolder, startServer } from "./daemon.ts"
import { tool } from "./tools.ts"

export interface Temporal {
  /** The value of `runner.temporal.address`. */
  readonly address: string
  readonly client: Client
  readonly stop: () => Promise<void>
}

/** A real Temporal server on loopback, which keeps its state in memory. */
export async function startTemporal(): Promise<Temporal> {
  const { port } = await reservePort()
  return startServer({
    folder: serverFolder("temporal"),
    command: [
      tool("temporalio-cli", "temporal"),
      "server",
      "start-dev",
      "--headless",
      "--ip=127.0.0.1",
      `--port=${port}`,
    ],
    // Or it would ask its makers for the newest release.
    env: { TEMPORAL_VERSION_CHECK_DISABLED: "1" },
    async ready() {
      const address = `127.0.0.1:${port}`
      const client = new Client({ connection: await Connection.connect({ address, connectTimeout: 2000 }) })
      await client.workflow.count()
      return { address, client }
    },
  })
}
