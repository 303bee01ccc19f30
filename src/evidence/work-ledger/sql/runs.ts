import * as Effect from "effect/Effect"
import type { AdapterOverview } from "../../../kernel/model/work-overview.ts"
import type { Database, Query } from "./database.ts"

type Runs = Pick<AdapterOverview, "verdicts" | "selfChecksPassed" | "unverifiable" | "durationMs">

interface Tally {
  readonly parity: number
  readonly diverged: number
  readonly passed: number
  /** Lists, with commas. Null when empty. */
  readonly reasons: string | null
  readonly durations: string | null
}

const runsOf = ({ parity, diverged, passed, reasons, durations }: Tally): Runs => {
  const ascending = new Float64Array(JSON.parse(`[${durations ?? ""}]`) as Array<number>).sort()
  const percentile = (percent: number): number => ascending[Math.ceil((ascending.length * percent) / 100) - 1]!
  const unverifiable: Record<string, number> = {}
  for (const reason of reasons?.split(",").sort() ?? []) unverifiable[reason] = (unverifiable[reason] ?? 0) + 1
  return {
    verdicts: { PARITY: parity, DIVERGED: diverged, UNVERIFIABLE: ascending.length - parity - diverged },
    selfChecksPassed: passed,
    unverifiable,
    durationMs: durations === null ? null : { p50: percentile(50), p99: percentile(99) },
  }
}

/** One pass along an index. It has no GROUP BY, for which SQLite would sort every row. */
export const runsSince = ({ sql }: Database, tenant: string, adapter: string, since: string): Query<Runs> =>
  Effect.map(
    sql<Tally>`
      SELECT COUNT(*) FILTER (WHERE verdict = 'PARITY') AS parity, COUNT(*) FILTER (WHERE verdict = 'DIVERGED') AS diverged,
        COUNT(*) FILTER (WHERE self_check_passed = 1) AS passed, string_agg(unverifiable_reason, ',') AS reasons,
        string_agg(CAST(CAST(FLOOR(duration_ms + 0.5) AS BIGINT) AS TEXT), ',') AS durations
      FROM verdicts WHERE tenant = ${tenant} AND adapter = ${adapter} AND verified_at >= ${since}`,
    ([tally]) => runsOf(tally!),
  )
