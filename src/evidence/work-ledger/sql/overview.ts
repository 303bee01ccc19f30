import * as Effect from "effect/Effect"
import { byCodeUnit } from "../../../kernel/model/text.ts"
import type { VerdictRow } from "../../../kernel/model/work-event.ts"
import type { AdapterOverview, UnitOverview, WorkOverview } from "../../../kernel/model/work-overview.ts"
import type { Database, Query } from "./database.ts"
import { BARRED } from "./gate.ts"
import { verdictRowOf } from "./history.ts"
import { IS_OPEN, QUESTIONS } from "./questions.ts"
import { runsSince } from "./runs.ts"

interface Newest {
  readonly adapter: string
  readonly body: string
  readonly open: number
  readonly barred: UnitOverview["barred"]
}

interface RuleCount {
  readonly adapter: string
  readonly action: "add" | "retire"
  readonly ever: number
  readonly lately: number
}

/** Each unit's newest verdict that meets `condition`, oldest first. It hops from unit to unit along an index. */
const newestOfUnits = ({ sql }: Database, tenant: string, condition: string): Query<ReadonlyArray<Newest>> => {
  const among = sql`FROM verdicts WHERE tenant = ${tenant} AND ${sql.literal(condition)}`
  return sql<Newest>`
    WITH RECURSIVE units (id) AS (
      SELECT (SELECT unit_id ${among} ORDER BY unit_id LIMIT 1)
      UNION ALL
      SELECT (SELECT unit_id ${among} AND unit_id > units.id ORDER BY unit_id LIMIT 1) FROM units WHERE id IS NOT NULL
    ), newest AS MATERIALIZED (
      SELECT id, (SELECT position ${among} AND unit_id = units.id ORDER BY position DESC LIMIT 1) AS position
      FROM units WHERE id IS NOT NULL
    )
    SELECT
      (SELECT adapter FROM verdicts WHERE tenant = ${tenant} AND position = newest.position) AS adapter,
      (SELECT ${sql.literal(BARRED)} FROM verdicts p WHERE p.tenant = ${tenant} AND p.position = newest.position) AS barred,
      (SELECT body FROM work_events WHERE tenant = ${tenant} AND position = newest.position) AS body,
      (SELECT COUNT(*) FROM sightings o WHERE o.tenant = ${tenant} AND o.position = newest.position AND EXISTS (
        SELECT 1 FROM ${sql.literal(QUESTIONS)}
        WHERE q.tenant = o.tenant AND q.id = o.question_id AND ${sql.literal(IS_OPEN)}
      )) AS open
    FROM newest ORDER BY position`
}

const rulesOf = (counts: ReadonlyArray<RuleCount>): AdapterOverview["rules"] => {
  const [added, retired] = ["add", "retire"].map((action) => counts.find((count) => count.action === action))
  return {
    added: added?.ever ?? 0,
    retired: retired?.ever ?? 0,
    addedInWindow: added?.lately ?? 0,
    retiredInWindow: retired?.lately ?? 0,
  }
}

const latestOracles = (oldestFirst: ReadonlyArray<Newest>): VerdictRow["oracles"] => {
  const byName = new Map(oldestFirst.flatMap((row) => verdictRowOf(row).oracles).map((each) => [each.name, each]))
  return [...byName.values()].sort((a, b) => byCodeUnit(a.name, b.name))
}

/** Its cost follows the number of units and of verdicts in the window, not the length of the log. */
export const overview = (database: Database, tenant: string, since: string): Query<WorkOverview> =>
  Effect.gen(function* () {
    const { sql } = database
    const newest = yield* newestOfUnits(database, tenant, "true")
    const withOracles = yield* newestOfUnits(database, tenant, "oracles > 0")
    const rules = yield* sql<RuleCount>`
      SELECT adapter, action, COUNT(*) AS ever, COUNT(*) FILTER (WHERE at >= ${since}) AS lately
      FROM rule_changes WHERE tenant = ${tenant} GROUP BY adapter, action`
    const labBoots = yield* sql<WorkOverview["labBoots"][number]>`
      SELECT stack, COUNT(*) FILTER (WHERE result = 'READY') AS ready, COUNT(*) FILTER (WHERE result = 'FAILED') AS failed
      FROM lab_boots WHERE tenant = ${tenant} AND at >= ${since} GROUP BY stack ORDER BY stack`

    const names = new Set([...newest, ...rules].map(({ adapter }) => adapter))
    const adapters = yield* Effect.forEach([...names].sort(byCodeUnit), (adapter) => {
      const own = <A extends { adapter: string }>(rows: ReadonlyArray<A>): Array<A> =>
        rows.filter((row) => row.adapter === adapter)
      const units = own(newest)
        .map((row) => ({ newest: verdictRowOf(row), openQuestion: row.open > 0, barred: row.barred }))
        .map((each) => ({ unit: each.newest.unit, ...each }))
        .sort((a, b) => byCodeUnit(a.unit, b.unit))
      return Effect.map(runsSince(database, tenant, adapter, since), (runs) => ({
        adapter,
        units,
        ...runs,
        rules: rulesOf(own(rules)),
        oracles: latestOracles(own(withOracles)),
      }))
    })
    return { adapters, labBoots: labBoots.map((row) => ({ ...row })) }
  })
