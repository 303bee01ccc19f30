import type { Inputs } from "../../kernel/model/promotion.ts"
import type { VerdictKind } from "../../kernel/model/verdict.ts"
import type { UnitOverview } from "../../kernel/model/work-overview.ts"
import type { Current } from "./current.ts"

/** Where a unit stands. Only the first counts as coverage. */
export const STATES = [
  "covered",
  "diverged-open",
  "diverged",
  "unverifiable",
  "stale",
  "outdated",
  "threshold-lowered",
  "unverified",
] as const
export type State = (typeof STATES)[number]

const INPUTS = {
  candidateHash: "candidate",
  fixtureSetHash: "fixtures",
  ruleSetHash: "rules",
  configHash: "configuration",
} as const satisfies Record<keyof Inputs, string>

export type Change = (typeof INPUTS)[keyof Inputs] | "evidence"

export interface Standing {
  readonly state: State
  /** The newest verdict. The next three are null without one. */
  readonly verdict: VerdictKind | null
  readonly verdictId: string | null
  readonly verifiedAt: string | null
  readonly unverifiableReason: string | null
  /** What is no longer as it was for that verdict. */
  readonly changed: ReadonlyArray<Change>
  readonly fixtureAgeSeconds: number | null
}

const changesSince = ({ newest, barred }: UnitOverview, current: Partial<Current>): Array<Change> => {
  const changes = new Set<Change>(
    (Object.keys(INPUTS) as Array<keyof Inputs>)
      .filter((key) => key in current && current[key] !== newest[key])
      .map((key) => INPUTS[key]),
  )
  if (newest.candidateChanged) changes.add("candidate")
  if (barred === "FIXTURE_ERASED") changes.add("fixtures")
  if (barred === "BUNDLE_ERASED") changes.add("evidence")
  return [...changes]
}

const stateOf = ({ newest, openQuestion, barred }: UnitOverview, stale: boolean, changed: boolean): State => {
  if (stale) return "stale"
  if (newest.verdict === "DIVERGED") return openQuestion ? "diverged-open" : "diverged"
  if (newest.verdict === "UNVERIFIABLE" || !newest.selfCheckPassed) return "unverifiable"
  if (changed) return "outdated"
  if (newest.threshold < newest.declaredThreshold) return "threshold-lowered"
  // As at the gate, a rewrite that diverged cannot be retried into a pass.
  return barred === "DIVERGED" ? "diverged" : "covered"
}

/** `current` has what the workspace can tell, which may be nothing. `now` is in milliseconds. */
export const standingOf = (logged: UnitOverview | undefined, current: Partial<Current>, now: number): Standing => {
  const newest = logged?.newest
  const changed = logged === undefined ? [] : changesSince(logged, current)
  const stale = current.stale ?? (typeof newest?.staleAt === "string" && Date.parse(newest.staleAt) <= now)
  const recordedAt = "set" in current ? current.set?.recordedAt : newest?.recordedAt
  return {
    state: logged === undefined ? "unverified" : stateOf(logged, stale, changed.length > 0),
    verdict: newest?.verdict ?? null,
    verdictId: newest?.verdictId ?? null,
    verifiedAt: newest?.verifiedAt ?? null,
    unverifiableReason: newest?.unverifiableReason ?? null,
    changed,
    fixtureAgeSeconds: recordedAt ? Math.max(0, Math.floor((now - Date.parse(recordedAt)) / 1000)) : null,
  }
}
