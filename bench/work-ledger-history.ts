import { createWriteStream } from "node:fs"
import { pipeline } from "node:stream/promises"
import { type ChainEnd, chainOf, following, type Sealed } from "../src/evidence/work-ledger/log/entry.ts"
import { Digests } from "../src/evidence/work-ledger/replay/digests.ts"
import { expectedProjection } from "../src/evidence/work-ledger/replay/expected.ts"
import { entryLine, headerLine, trailerLine } from "../src/evidence/work-ledger/replay/format.ts"
import { raisedBy } from "../src/evidence/work-ledger/sql/projector.ts"
import { sha256 } from "../src/kernel/model/hash.ts"
import type { LoggedEvent, VerdictRow } from "../src/kernel/model/work-event.ts"

const START = Date.UTC(2026, 0, 1)
/** Five million events take about a year. */
const A_YEAR = { start: START, stepMs: 6000 }
const ADAPTERS = 8
const UNITS = 200

function verdictAt(index: number, at: string): VerdictRow {
  const number = (index * 7919) % UNITS
  const adapter = `adapter-${number % ADAPTERS}`
  const verdictId = `v-${at.replace(/\D/g, "")}-${index.toString(36)}`
  const verdict = index % 7 === 0 ? "DIVERGED" : index % 23 === 0 ? "UNVERIFIABLE" : "PARITY"
  const field = `response.body.lineItems[*].field${index % 11}`
  return {
    verdictId,
    adapter,
    unit: `unit-${number}`,
    verdict,
    unverifiableReason: verdict === "UNVERIFIABLE" ? "CANDIDATE_UNREACHABLE" : null,
    parityRate: verdict === "PARITY" ? 1 : 0.97,
    threshold: 1,
    declaredThreshold: 1,
    sampleSize: 100,
    evidenceBundleUrl: `s3://evidence/bundles/${verdictId}.tar.zst`,
    selfCheckPassed: true,
    verifiedAt: at,
    harnessVersion: "0.1.0",
    fixtureSetHash: sha256(`set ${number}`),
    ruleSetHash: sha256(adapter),
    candidateHash: sha256(`code ${index}`),
    configHash: sha256(`config ${number}`),
    candidateChanged: false,
    recordedAt: new Date(START).toISOString(),
    staleAt: null,
    durationMs: 300 + ((index * 31) % 4000),
    divergences: verdict === "DIVERGED" ? [{ signature: sha256(field), field, change: "value changed", count: 3 }] : [],
    oracles: [],
  }
}

/** A made-up history of 200 units: 94% verdicts, and the promotions, decisions, rules and lab boots among them. */
function eventAt(index: number, at: string, last: LoggedEvent | undefined): LoggedEvent {
  const author = "bench"
  if (index % 25 === 0 && last?.type === "verdict") {
    const { adapter, unit, verdictId, candidateHash, fixtureSetHash, ruleSetHash, configHash } = last
    const [question] = raisedBy(last)
    return question === undefined
      ? { type: "promotion", adapter, unit, author, verdictId, candidateHash, fixtureSetHash, ruleSetHash, configHash }
      : {
          type: "triage-decision",
          adapter,
          unit,
          author,
          questionId: question.id,
          decision: "regression",
          reason: "A bug",
        }
  }
  if (index % 50 === 1)
    return { type: "lab-boot", stack: "forex", result: "READY", durationMs: 900, digest: sha256("lab") }
  if (index % 1000 === 2) {
    const rule = { ruleId: `id-${index}`, field: "response.body.id", reason: "Random", ruleSetHash: sha256(at) }
    return { type: "rule-changed", adapter: "adapter-0", action: "add", author, ...rule }
  }
  return { type: "verdict", ...verdictAt(index, at) }
}

/** The lines of an export. Its projection hash is worked out here, with no database, so that replay has to match it. */
export function* exportOf(
  count: number,
  eventOf: typeof eventAt = eventAt,
  { start, stepMs } = A_YEAR,
): Generator<string> {
  const ends = new Map<string, ChainEnd>()
  const digests = new Digests()
  const projectionOf = expectedProjection()
  let batch: Array<Sealed> = []
  let event: LoggedEvent | undefined
  yield headerLine("bench")
  for (let index = 0; index < count; index++) {
    const at = new Date(start + index * stepMs).toISOString()
    event = eventOf(index, at, event)
    const sealed = following(index, ends.get(chainOf(event)), { at, event })
    ends.set(sealed.entry.chain, { sequence: sealed.entry.sequence, hash: sealed.hash })
    if (batch.push(sealed) < 1000 && index < count - 1) continue
    digests.add({ entries: batch, projection: projectionOf(batch) })
    yield batch.map(entryLine).join("")
    batch = []
  }
  yield trailerLine({ events: count, merkleRoot: digests.tree.root(), projectionHash: digests.projectionHash() })
}

export const writeHistory = (file: string, count: number, pace = A_YEAR): Promise<void> =>
  pipeline(exportOf(count, eventAt, pace), createWriteStream(file))
