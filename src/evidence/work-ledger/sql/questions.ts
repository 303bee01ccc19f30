import * as Effect from "effect/Effect"
import type { Question } from "../../../kernel/model/question.ts"
import type { Page, QuestionQuery } from "../../../kernel/services/work-ledger.ts"
import type { Database, Query } from "./database.ts"
import { equalTo, limitOf, pageOf } from "./paging.ts"

const newestIn = (table: string): string =>
  `(SELECT n.position FROM ${table} n WHERE n.tenant = q.tenant AND n.question_id = q.id ORDER BY n.position DESC LIMIT 1)`

/** Each question `q`, with its newest sighting `s` and its newest decision `d`. */
export const QUESTIONS = `questions q
  JOIN sightings s ON s.tenant = q.tenant AND s.question_id = q.id AND s.position = ${newestIn("sightings")}
  LEFT JOIN triage_decisions d ON d.tenant = q.tenant AND d.position = ${newestIn("triage_decisions")}`

export const IS_OPEN = `(d.position IS NULL OR EXISTS (
  SELECT 1 FROM verdicts m
  WHERE m.tenant = q.tenant AND m.unit_id = q.adapter || '/' || q.unit AND m.verdict = 'PARITY' AND m.diverged = 0
    AND m.position > d.position AND m.position < s.position
))`

const FILTERS = {
  open: IS_OPEN,
  undelivered: `${IS_OPEN} AND COALESCE(${newestIn("deliveries")}, 0) <= COALESCE(d.position, 0)`,
}

type Row = Omit<Question, "open" | "decision"> & { readonly position: number; readonly open: number } & (
    NonNullable<Question["decision"]> | Record<keyof NonNullable<Question["decision"]>, null>
  )

const questionOf = ({ position: _, open, decision, reason, author, at, ...question }: Row): Question => ({
  ...question,
  open: open === 1,
  decision: decision === null ? null : { decision, reason, author, at },
})

export const questions = ({ sql }: Database, tenant: string, query: QuestionQuery): Query<Page<Question>> => {
  const { id, adapter, queue, only, after } = query
  const limit = limitOf(query)
  const conditions = equalTo(sql, { "q.tenant": tenant, "q.id": id, "q.adapter": adapter, "q.queue": queue })
  if (only !== undefined) conditions.push(sql.literal(FILTERS[only]))
  if (after !== undefined) {
    conditions.push(sql`(q.position, q.id) > (${Number.parseInt(after) || 0}, ${after.slice(after.indexOf(".") + 1)})`)
  }
  return Effect.map(
    sql<Row>`
      SELECT q.position, q.id, q.queue, q.adapter, q.unit, q.field, q.change,
        f.verified_at AS "openedAt", f.verdict_id AS "openedBy",
        (SELECT COUNT(*) FROM sightings n WHERE n.tenant = q.tenant AND n.question_id = q.id) AS seen,
        l.verdict_id AS "verdictId", l.evidence_bundle_url AS "evidenceBundleUrl", s.fixtures,
        CASE WHEN ${sql.literal(IS_OPEN)} THEN 1 ELSE 0 END AS open, d.decision, d.reason, d.author, d.at
      FROM ${sql.literal(QUESTIONS)}
      JOIN verdicts f ON f.tenant = q.tenant AND f.position = q.position
      JOIN verdicts l ON l.tenant = q.tenant AND l.position = s.position
      WHERE ${sql.and(conditions)} ORDER BY q.position, q.id LIMIT ${limit + 1}`,
    (rows) => pageOf(rows, limit, questionOf, (row) => `${row.position}.${row.id}`),
  )
}
