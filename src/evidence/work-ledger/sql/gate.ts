import type { Dialect } from "./database.ts"

const ON_SAME_INPUTS = `s.tenant = p.tenant AND s.unit_id = p.unit_id AND s.candidate_hash = p.candidate_hash
  AND s.fixture_set_hash = p.fixture_set_hash AND s.rule_set_hash = p.rule_set_hash AND s.config_hash = p.config_hash
  AND s.candidate_changed = 0`

/** In the terms of the index of divergences. */
const DIVERGED_ON_SAME_INPUTS = `${ON_SAME_INPUTS}
  AND s.diverged = 1 AND substr(s.candidate_hash, 1, 15) = substr(p.candidate_hash, 1, 15)`

const removed = (subject: string, when = "r.position + 0 < p.position"): string =>
  `EXISTS (SELECT 1 FROM removals r WHERE r.tenant = p.tenant AND r.subject = ${subject} AND ${when})`

/** What bars a promotion on the inputs of the verdict `p`, whatever it says itself; or null. */
export const BARRED = `CASE
  WHEN EXISTS (SELECT 1 FROM verdicts s WHERE ${DIVERGED_ON_SAME_INPUTS}) THEN 'DIVERGED'
  WHEN ${removed("p.fixture_set_hash", "true")} THEN 'FIXTURE_ERASED'
  WHEN ${removed("p.verdict_id", "true")} THEN 'BUNDLE_ERASED'
END`

/** The columns of a promotion, from the JSON text of its entry. */
export const promotionColumns = ({ member }: Dialect, body: string): string => `
  ${member(body, "at")} AS at,
  ${member(body, "event", "adapter")} || '/' || ${member(body, "event", "unit")} AS unit_id,
  ${member(body, "event", "candidateHash")} AS candidate_hash,
  ${member(body, "event", "fixtureSetHash")} AS fixture_set_hash,
  ${member(body, "event", "ruleSetHash")} AS rule_set_hash,
  ${member(body, "event", "configHash")} AS config_hash`

/**
 * The gate: one row with `refusal` (null when it is open) and the `verdict_id` that decides. `proposed` names a row with
 * `tenant`, `position` and `body`, and `from` is the clause that brings it, if it needs one.
 *
 * It looks only at earlier positions, so a promotion is judged the same way when the log is replayed. The `+ 0` keeps
 * the planner on the index of divergences, and the `LIMIT` has it read each member of the body only once.
 */
export const gateQuery = (dialect: Dialect, proposed: string, from = ""): string => `
  SELECT
    CASE
      WHEN d.position IS NOT NULL THEN 'DIVERGED'
      WHEN v.position IS NULL THEN 'NOT_VERIFIED'
      WHEN v.unverifiable_reason = 'SELF_CHECK_FAILED' THEN 'SELF_CHECK_FAILED'
      WHEN v.verdict <> 'PARITY' THEN 'UNVERIFIABLE'
      WHEN v.self_check_passed <> 1 THEN 'SELF_CHECK_FAILED'
      WHEN v.threshold < v.declared_threshold THEN 'THRESHOLD_LOWERED'
      WHEN v.stale_at IS NOT NULL AND (p.at IS NULL OR v.stale_at <= p.at) THEN 'FIXTURE_STALE'
      WHEN ${removed("p.fixture_set_hash")} THEN 'FIXTURE_ERASED'
      WHEN ${removed("v.verdict_id")} THEN 'BUNDLE_ERASED'
    END AS refusal,
    COALESCE(d.verdict_id, v.verdict_id) AS verdict_id
  FROM (
    SELECT ${proposed}.tenant AS tenant, ${proposed}.position AS position, ${promotionColumns(dialect, `${proposed}.body`)}
    ${from} LIMIT 1
  ) p
  LEFT JOIN verdicts v ON v.tenant = p.tenant AND v.position = (
    SELECT s.position FROM verdicts s WHERE ${ON_SAME_INPUTS} AND s.position < p.position ORDER BY s.position DESC LIMIT 1
  )
  LEFT JOIN verdicts d ON d.tenant = p.tenant AND d.position = (
    SELECT MAX(s.position + 0) FROM verdicts s WHERE ${DIVERGED_ON_SAME_INPUTS} AND s.position + 0 < p.position
  )`

/**
 * What a trigger asks of the row `NEW`. It has to follow an entry that is there already, and a position is taken once:
 * so no verdict can slip in between those that the gate saw and the promotion, whatever the isolation level.
 */
export const gateIsOpen = (dialect: Dialect): string => `
  EXISTS (SELECT 1 FROM work_events e WHERE e.tenant = NEW.tenant AND e.position = NEW.position - 1)
  AND EXISTS (
    SELECT 1 FROM (${gateQuery(dialect, "NEW")}) g
    WHERE g.refusal IS NULL AND g.verdict_id = ${dialect.member("NEW.body", "event", "verdictId")}
  )`
