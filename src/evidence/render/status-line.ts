import { visible } from "../../kernel/model/text.ts"
import type { Verdict, VerdictKind } from "../../kernel/model/verdict.ts"
import { percent } from "./numbers.ts"

export const GLYPHS: Readonly<Record<VerdictKind, string>> = { PARITY: "✓", DIVERGED: "✗", UNVERIFIABLE: "⚠" }

const detailOf = (verdict: Verdict): string => {
  if (verdict.verdict === "DIVERGED") return "1 counterexample"
  if (verdict.verdict === "UNVERIFIABLE") return String(verdict.unverifiableReason)
  const cited = verdict.selfCheckCitedFrom?.slice(0, 10)
  return `${percent(verdict.parityRate)}, self-check ${cited === undefined ? "passed" : `cited from ${cited}`}`
}

/** The one line that a reviewer reads in a list of checks. */
export const statusLine = (verdict: Verdict): string => {
  const line = `${GLYPHS[verdict.verdict]} ${verdict.adapter}/${verdict.unit} — ${verdict.verdict} (${detailOf(verdict)})`
  return visible(verdict.verdict === "PARITY" ? line : `${line} → ${verdict.evidenceBundle}`)
}
