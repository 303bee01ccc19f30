import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { WorkLedgerUnavailable } from "../../../kernel/model/failure.ts"
import { canonicalJson } from "../../../kernel/model/hash.ts"
import type { Promotion, PromotionRequest, Refusal, RefusalReason } from "../../../kernel/model/promotion.ts"
import type { LoggedEvent } from "../../../kernel/model/work-event.ts"
import type { Receipt } from "../../../kernel/services/work-ledger.ts"
import { type ChainEnd, chainOf, type Entry, following, keyOf, type Submission } from "../log/entry.ts"
import type { Database, Query } from "./database.ts"
import { gateQuery } from "./gate.ts"
import { raisedBy } from "./projector.ts"
import { lockLog, prepare } from "./writer.ts"

export const ID_TAKEN = "it holds another event of the same id."

type Written<A> = Effect.Effect<A, SqlError | WorkLedgerUnavailable>

/** Logs the event that `decide` gives under the lock, or finds the entry that an earlier try logged. */
const log = (
  database: Database,
  tenant: string,
  submission: Submission | undefined,
  decide: (position: number, at: string) => Query<LoggedEvent>,
): Query<Entry> =>
  Effect.gen(function* () {
    const { sql } = database
    const tree = yield* lockLog(database, tenant)
    const at = new Date(yield* Clock.currentTimeMillis).toISOString()
    const content = { at, event: yield* decide(tree.size + 1, at), submission }
    const [earlier] = yield* sql<{ body: string }>`
      SELECT body FROM work_events WHERE tenant = ${tenant} AND retry_key = ${keyOf(content)}`
    if (earlier !== undefined) return JSON.parse(earlier.body) as Entry
    const [last] = yield* sql<ChainEnd>`
      SELECT sequence, hash FROM work_events WHERE tenant = ${tenant} AND chain = ${chainOf(content.event)}
      ORDER BY sequence DESC LIMIT 1`
    const sealed = following(tree.size, last, content)
    yield* database.extend(tenant, prepare(database, tree, [sealed]))
    return sealed.entry
  })

export const append = (
  database: Database,
  tenant: string,
  event: LoggedEvent,
  submission?: Submission,
): Written<Receipt> =>
  database.writing(
    Effect.gen(function* () {
      const { position, event: logged } = yield* log(database, tenant, submission, () => Effect.succeed(event))
      if (canonicalJson(logged) !== canonicalJson(event)) {
        return yield* new WorkLedgerUnavailable({ detail: ID_TAKEN })
      }
      const raised = event.type === "verdict" ? raisedBy(event) : []
      if (raised.length === 0) return { questions: [] }
      const opened = yield* database.sql<{ id: string }>`
        SELECT id FROM questions WHERE tenant = ${tenant} AND position = ${position}`
      const fresh = new Set(opened.map(({ id }) => id))
      return { questions: raised.map(({ id, field }) => ({ id, field, duplicate: !fresh.has(id) })) }
    }),
  )

/** Asks the query that the trigger enforces, so that a refusal can say why. */
export const promote = (
  database: Database,
  tenant: string,
  { obstacle, ...subject }: PromotionRequest,
  submission?: Submission,
): Written<Promotion | Refusal> => {
  const { sql, dialect } = database
  const judge = (position: number, at: string): Query<Promotion | Refusal> =>
    Effect.gen(function* () {
      if (obstacle !== undefined) return { ...subject, type: "refusal", reason: obstacle, verdictId: null }
      const [gate] = yield* sql<{ refusal: RefusalReason | null; verdict_id: string | null }>`
        WITH proposed AS (
          SELECT CAST(${tenant} AS TEXT) AS tenant, CAST(${position} AS BIGINT) AS position,
            CAST(${JSON.stringify({ at, event: subject })} AS TEXT) AS body
        ) ${sql.literal(gateQuery(dialect, "proposed", "FROM proposed"))}`
      const { refusal, verdict_id: verdictId } = gate!
      return refusal === null
        ? { ...subject, type: "promotion", verdictId: verdictId! }
        : { ...subject, type: "refusal", reason: refusal, verdictId }
    })
  return Effect.flatMap(database.writing(log(database, tenant, submission, judge)), ({ event }) =>
    event.type === "promotion" || event.type === "refusal"
      ? Effect.succeed(event)
      : new WorkLedgerUnavailable({ detail: ID_TAKEN }),
  )
}
