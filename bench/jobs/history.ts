import path from "node:path"
import { type Job, seconds, Shop } from "../support/bench.ts"
import { median } from "../support/process.ts"
import { writeHistory } from "../work-ledger-history.ts"

const EVENTS = 1_000_000
/** All of them fall within the seven days of a report. */
const STEP_MS = 500

/** The commands that read the embedded work-ledger, once it holds a million events. */
export const historyJob: Job = async function* (bench) {
  const shop = await Shop.open(bench, {}, { workLedger: { url: "file:before.db" } })
  await shop.prepare(100, (number) => `GET /orders/${number}`)
  await writeHistory(path.join(shop.folder, "history.ndjson"), EVENTS, {
    start: Date.now() - EVENTS * STEP_MS,
    stepMs: STEP_MS,
  })
  const options = ["--connection", "file:history.db", "--report", "replayed.json", "--max-p95", "60000"]
  const replay = await shop.must("work-ledger", "replay", "--fixture", "history.ndjson", ...options)
  shop.configure({}, { workLedger: { url: "file:history.db", tenant: "bench" } })
  const verify = await median(3, () => shop.verify())
  const promote = await median(3, () => shop.must("promote", "shop", "api"))
  const report = await median(3, () => shop.must("report"))
  yield {
    job: "SQLite with 1,000,000 events in the last 7 days",
    measured: `replay ${seconds(replay)}, verify ${seconds(verify)}, promote ${seconds(promote)}, report ${seconds(report)}`,
  }
}
