import type * as Effect from "effect/Effect"
import path from "node:path"
import writeFileAtomic from "write-file-atomic"
import type { StorageFailed } from "../../../kernel/model/failure.ts"
import { sha256 } from "../../../kernel/model/hash.ts"
import { storage } from "../../../kernel/model/storage.ts"
import { type Gauge, gaugesText } from "../../metrics/prometheus.ts"
import type { SigningKey } from "../../signing/key.ts"
import { attest } from "../../signing/statement.ts"
import type { Figures } from "./meter.ts"
import type { Replayed } from "./replay.ts"

export const SNAPSHOT_FILE = "metrics-snapshot.prom"

export interface ReplayReport extends Figures {
  readonly version: 1
  readonly tenant: string
  readonly fixtures: ReadonlyArray<string>
  readonly latencyP95LimitMs: number
  readonly merkleRoot: string | null
  readonly projectionHash: string | null
  readonly status: "pass" | "fail"
  /** A mismatch has its file and line. */
  readonly failure: { readonly problem: string; readonly file?: string; readonly line?: number } | null
  readonly timestamp: string
}

export const reportOf = (
  { tenant, figures, trailer, mismatch }: Replayed,
  run: Pick<ReplayReport, "fixtures" | "latencyP95LimitMs" | "timestamp">,
): ReplayReport => {
  const slow = figures.latencyP95Ms > run.latencyP95LimitMs && {
    problem: `the history holds, but the write P95 of ${figures.latencyP95Ms} ms is past ${run.latencyP95LimitMs} ms`,
  }
  const failure = mismatch ? { problem: mismatch.problem, file: mismatch.file, line: mismatch.line } : slow || null
  return {
    version: 1,
    tenant,
    fixtures: run.fixtures,
    ...figures,
    latencyP95LimitMs: run.latencyP95LimitMs,
    merkleRoot: trailer?.merkleRoot ?? null,
    projectionHash: trailer?.projectionHash ?? null,
    status: failure === null ? "pass" : "fail",
    failure,
    timestamp: run.timestamp,
  }
}

/** In Prometheus's text format. */
export const snapshotOf = (report: ReplayReport): string => {
  const gauges: ReadonlyArray<Gauge> = [
    ["passed", "Whether the replay passed.", Number(report.status === "pass")],
    ["events_written", "Events that the replay added.", report.eventsWritten],
    ["events_checked", "Events that it read back and compared.", report.eventsChecked],
    ["duration_seconds", "How long it took.", report.durationSeconds],
    ["write_latency_p50_seconds", "Median time to commit a batch.", report.latencyP50Ms / 1000],
    ["write_latency_p95_seconds", "95th percentile of the time to commit a batch.", report.latencyP95Ms / 1000],
    [
      "projection_lag_max_seconds",
      "Longest wait of a checked batch for its projection.",
      report.projectionLagMaxSeconds,
    ],
    ["cpu_max_ratio", "Most cores in use over a second.", report.cpuPercentMax / 100],
    ["memory_max_bytes", "Peak resident memory.", report.memoryMbMax * 1024 * 1024],
  ]
  return gaugesText("harness_work_ledger_replay", gauges)
}

/** Writes the report, with the snapshot and a signature over both beside it. `scraped` ends the snapshot. */
export const writeReport = (
  file: string,
  report: ReplayReport,
  scraped: string,
  key: SigningKey,
): Effect.Effect<void, StorageFailed> =>
  storage(`write ${file}`, async () => {
    const name = path.basename(file)
    const texts = new Map([
      [SNAPSHOT_FILE, snapshotOf(report) + scraped],
      [name, `${JSON.stringify(report, null, 2)}\n`],
    ])
    const subjects = new Map([...texts].map(([subject, text]) => [subject, sha256(text)]))
    texts.set(`${name}.sig`, attest("work-ledger-replay", { subjects, predicate: report }, key))
    for (const [each, text] of texts) await writeFileAtomic(path.join(path.dirname(file), each), text)
  })
