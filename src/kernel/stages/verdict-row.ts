import { signatureOf } from "../judge/groups.ts"
import type { Report } from "../model/report.ts"
import { TOKENS } from "../model/token.ts"
import type { VerdictRow } from "../model/work-event.ts"
import type { Unit } from "../settings/unit.ts"
import { staleAt } from "./inputs.ts"

/** A key may be of any length, and a row has to fit in a submission to the server. */
const LONGEST_FIELD = 1000

/** The work-ledger compares times as text, which holds up to here. */
const LAST_INSTANT = Date.UTC(9999, 11, 31)

/** What the work-ledger keeps of a run. */
export const verdictRow = (
  unit: Unit,
  { verdict, basis, findings }: Report,
  run: Pick<VerdictRow, "candidateChanged" | "durationMs">,
): VerdictRow => {
  const stale = basis.set && staleAt(unit, basis.set)
  return {
    verdictId: verdict.verdictId,
    adapter: verdict.adapter,
    unit: verdict.unit,
    verdict: verdict.verdict,
    unverifiableReason: verdict.unverifiableReason,
    parityRate: verdict.parityRate,
    threshold: verdict.threshold,
    declaredThreshold: basis.policy.declaredThreshold,
    sampleSize: verdict.sampleSize,
    evidenceBundleUrl: verdict.evidenceBundle,
    selfCheckPassed: verdict.selfCheckPassed,
    verifiedAt: verdict.generatedAt,
    harnessVersion: verdict.harnessVersion,
    fixtureSetHash: verdict.fixtureSetHash,
    ruleSetHash: verdict.ruleSetHash,
    candidateHash: verdict.candidateHash,
    configHash: basis.configHash,
    candidateChanged: run.candidateChanged,
    // The clock may have been set back.
    durationMs: Math.max(0, run.durationMs),
    recordedAt: basis.set?.recordedAt ?? null,
    staleAt: stale === undefined || stale > LAST_INSTANT ? null : new Date(stale).toISOString(),
    divergences: divergencesOf({ verdict, findings }),
    oracles: basis.oracles.map(
      ({ name, source, window, posted, noPostingExpected, gaps, unverifiable, threshold }) => ({
        name,
        source,
        window,
        posted,
        noPostingExpected,
        gaps,
        unverifiable,
        threshold,
      }),
    ),
  }
}

const divergencesOf = ({
  verdict: { counterexample },
  findings,
}: Pick<Report, "verdict" | "findings">): VerdictRow["divergences"] => {
  const groups = findings.groups.map(({ field: named, change, count }) => {
    // A key can be one person's token, and no erasure reaches the work-ledger.
    const field = named.replace(TOKENS, "*")
    return { signature: signatureOf(field, change), field: field.slice(0, LONGEST_FIELD), change, count }
  })
  if (!counterexample?.field.startsWith("oracles.")) return groups
  return [
    ...groups,
    { signature: signatureOf(counterexample.field, "gap"), field: counterexample.field, change: "gap", count: 1 },
  ]
}
