import { Effect } from "effect"
import fs from "node:fs"
import { expect, it, onTestFinished } from "vitest"
import { WorkLedger } from "../../../src/kernel/services/work-ledger.ts"
import { daemon } from "../../support/daemon.ts"
import { Project } from "../../support/project.ts"
import { call, freePort } from "../../support/servers.ts"
import { tool } from "../../support/tools.ts"
import { diverged, parity } from "../../support/work-events.ts"
import { liveWorkLedger, TOKEN } from "../../support/work-ledger.ts"

const panel = JSON.parse(fs.readFileSync("grafana/panel.json", "utf8"))

it("Prometheus scrapes the server, and answers each query of the panel", async () => {
  const office = new Project()
  office.configure({ adapters: {}, workLedger: { token: TOKEN } })
  const events = [parity(), parity(), parity(), diverged({ unit: "cart", durationMs: 2500 })]
  await Effect.flatMap(WorkLedger, ({ append }) => Effect.forEach(events, append)).pipe(
    Effect.provide(liveWorkLedger({}, office.root)),
    Effect.runPromise,
  )
  const [, url] = await office.start(["work-ledger", "serve", "--listen", "127.0.0.1:0"]).says(/Serving at (\S+)/)

  expect((await call(url!, { path: "/metrics" })).status).toBe(401)

  const job = {
    job_name: "parity",
    scrape_interval: "2s",
    authorization: { credentials: TOKEN },
    static_configs: [{ targets: [new URL(url!).host] }],
  }
  office.write("prometheus.yml", JSON.stringify({ scrape_configs: [job] }))
  const port = await freePort()
  const flags = [
    `--config.file=${office.path("prometheus.yml")}`,
    `--storage.tsdb.path=${office.path("series")}`,
    `--web.listen-address=127.0.0.1:${port}`,
  ]
  onTestFinished((await daemon([tool("prometheus"), ...flags], port)).stop)

  const legend = async ({ expr, legendFormat }) => {
    const answer = await call(`http://127.0.0.1:${port}`, { path: `/api/v1/query?query=${encodeURIComponent(expr)}` })
    return JSON.parse(String(answer.body)).data.result.map(({ metric, value }) => [
      legendFormat.replace(/\{\{(\w+)\}\}/g, (_, label) => metric[label]),
      Number(value[1]),
    ])
  }
  const series = async () => Object.fromEntries((await Promise.all(panel.targets.map(legend))).flat())
  await expect.poll(series, { timeout: 40_000, interval: 250 }).toEqual({
    "shop coverage": 0.5,
    "shop divergence": 0.25,
    "shop verify p50": 0.4,
    "shop verify p99": 2.5,
  })
})
