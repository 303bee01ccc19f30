// Replays a made-up history into a real PostgreSQL with its default settings, and so with durable commits.
// Usage: tsx bench/work-ledger.ts [events] [folder for the signed report]
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs"
import os from "node:os"
import path from "node:path"
import { startPostgres } from "../test/support/postgres.ts"
import { writeHistory } from "./work-ledger-history.ts"

const events = Number(process.argv[2] ?? 100_000)
if (!Number.isInteger(events) || events < 1) throw new Error("Usage: tsx bench/work-ledger.ts [events] [folder]")
const report = path.resolve(process.argv[3] ?? "out/work-ledger", "harness-report.json")
const executable = process.env["HARNESS_BIN"] ?? "dist/bin/harness.js"

const scratch = mkdtempSync(path.join(os.tmpdir(), "harness-bench-"))
const postgres = await startPostgres()
try {
  const fixture = path.join(scratch, "history.ndjson")
  await writeHistory(fixture, events)
  rmSync(report, { force: true })
  const args = ["work-ledger", "replay", "--fixture", fixture, "--connection", postgres.url, "--report", report]
  const [code] = await once(spawn(process.execPath, [executable, ...args], { stdio: ["ignore", 2, 2] }), "exit")
  process.exitCode = code ?? 1
  if (existsSync(report)) {
    const figures = JSON.parse(readFileSync(report, "utf8"))
    console.log(JSON.stringify({ eventsPerSecond: Math.round(events / figures.durationSeconds), ...figures }, null, 2))
  }
} finally {
  await postgres.stop()
  rmSync(scratch, { recursive: true, force: true })
}
