import { hexOf, sha256 } from "../../../kernel/model/hash.ts"
import type { Queue } from "../../../kernel/model/question.ts"
import { visible } from "../../../kernel/model/text.ts"
import type { VerdictRow } from "../../../kernel/model/work-event.ts"
import { type Entry, keyOf, type Sealed, unitIdOf } from "../log/entry.ts"
import { type Rows, TABLES } from "./tables.ts"

// Free text goes through `visible`: PostgreSQL stores neither a NUL nor a lone surrogate. An entry's body stays exact.

export interface Raised {
  readonly id: string
  readonly queue: Queue
  readonly field: string
  readonly change: string
  readonly count: number
}

/** The questions that a verdict opens or repeats. */
export const raisedBy = (row: VerdictRow): Array<Raised> => {
  if (row.verdict === "PARITY") return []
  const reason = row.unverifiableReason ?? "UNVERIFIABLE"
  const [queue, causes] =
    row.verdict === "DIVERGED"
      ? (["diverged", row.divergences.length > 0 ? row.divergences : [UNGROUPED]] as const)
      : ([
          "unverifiable",
          [{ signature: reason, field: reason, change: "no judgement", count: row.sampleSize }],
        ] as const)
  const raised = new Map<string, Raised>()
  for (const { signature, field, change, count } of causes) {
    const id = `q-${hexOf(sha256(`${unitIdOf(row)} ${queue} ${signature}`)).slice(0, 12)}`
    raised.set(id, { id, queue, field, change, count })
  }
  return [...raised.values()]
}

/** For a divergence that no fixture shows, such as an oracle's. */
const UNGROUPED = { signature: "", field: "(no fixture)", change: "see the bundle", count: 0 }

/** Whether the run diverged, or would have at the declared threshold. */
const diverged = (row: VerdictRow): boolean => {
  if (row.verdict === "DIVERGED") return true
  if (row.threshold >= row.declaredThreshold || !row.selfCheckPassed) return false
  if (row.verdict === "PARITY" && row.parityRate < row.declaredThreshold) return true
  // An unjudged fixture lowers the parity rate too, so here only the counted divergences are proof.
  return row.divergences.some(({ count }) => (row.sampleSize - count) / row.sampleSize < row.declaredThreshold)
}

const projectVerdict = (rows: Rows, position: number, row: VerdictRow): void => {
  const { adapter, unit } = row
  rows.verdicts.push({
    position,
    unit_id: unitIdOf(row),
    adapter,
    verdict_id: row.verdictId,
    verdict: row.verdict,
    unverifiable_reason: row.unverifiableReason,
    parity_rate: row.parityRate,
    threshold: row.threshold,
    declared_threshold: row.declaredThreshold,
    evidence_bundle_url: row.evidenceBundleUrl,
    self_check_passed: Number(row.selfCheckPassed),
    verified_at: row.verifiedAt,
    harness_version: row.harnessVersion,
    candidate_hash: row.candidateHash,
    fixture_set_hash: row.fixtureSetHash,
    rule_set_hash: row.ruleSetHash,
    config_hash: row.configHash,
    candidate_changed: Number(row.candidateChanged),
    diverged: Number(diverged(row)),
    stale_at: row.staleAt,
    duration_ms: row.durationMs,
    oracles: row.oracles.length,
  })
  for (const { id, queue, field, change, count } of raisedBy(row)) {
    rows.questions.push({ position, id, queue, adapter, unit, field: visible(field), change: visible(change) })
    rows.sightings.push({ position, question_id: id, fixtures: count })
  }
}

const REMOVALS: ReadonlySet<string> = new Set(["erase", "expire", "purge", "quarantine"])

const projectEntry = (rows: Rows, { position, at, event }: Entry): void => {
  if (event.type === "verdict") {
    projectVerdict(rows, position, event)
  } else if (event.type === "triage-decision") {
    const { questionId: question_id, decision, reason, author } = event
    rows.triage_decisions.push({
      position,
      question_id,
      decision,
      reason: visible(reason),
      author: visible(author),
      at,
    })
  } else if (event.type === "question-delivered") {
    rows.deliveries.push({ position, question_id: event.questionId })
  } else if (event.type === "fixtures" && REMOVALS.has(event.action)) {
    rows.removals.push({ position, subject: event.fixtureSetHash, action: event.action })
  } else if (event.type === "rule-changed") {
    rows.rule_changes.push({ position, adapter: event.adapter, action: event.action, at })
  } else if (event.type === "lab-boot") {
    rows.lab_boots.push({ position, stack: event.stack, result: event.result, at })
  }
}

/** The rows that a batch of entries adds. They depend on nothing else, so the same log gives the same tables. */
export const project = (batch: ReadonlyArray<Sealed>): Rows => {
  const rows = Object.fromEntries(TABLES.map(({ name }) => [name, []])) as unknown as Rows
  for (const { entry, hash, body } of batch) {
    const { position, chain, sequence, event } = entry
    rows.work_events.push({ position, chain, sequence, type: event.type, retry_key: keyOf(entry), hash, body })
    projectEntry(rows, entry)
  }
  return rows
}
