import type { Reason } from "./reason.ts"

export type VerdictKind = "PARITY" | "DIVERGED" | "UNVERIFIABLE"

export interface Counterexample {
  readonly fixtureId: string
  readonly field: string
  /** Exact JSON text, so that no number passes through a double. verdict.json holds the value itself. */
  readonly legacy: string
  readonly candidate: string
}

/** Stands in a counterexample for a field that one side lacks. */
export const ABSENT = '"<absent>"'

/** The part of a verdict that is the same for the same inputs. */
export interface Decision {
  readonly verdict: VerdictKind
  readonly adapter: string
  readonly unit: string
  readonly parityRate: number
  readonly threshold: number
  readonly sampleSize: number
  readonly counterexample?: Counterexample
  readonly unverifiableReason: Reason | null
  readonly normalizationRulesApplied: ReadonlyArray<string>
  readonly replayRecipe: string
  readonly selfCheckPassed: boolean
  /** When the cited self-check ran; only for a retired adapter. */
  readonly selfCheckCitedFrom?: string
  readonly fixtureSetHash: string | null
  readonly ruleSetHash: string
  readonly candidateHash: string
}

export interface Verdict extends Decision {
  /** `v-`, the time, and a random tail: safe as a file name, and sorted by age. */
  readonly verdictId: string
  readonly evidenceBundle: string
  readonly harnessVersion: string
  readonly generatedAt: string
}

const KEY_ORDER = [
  "verdict",
  "verdictId",
  "adapter",
  "unit",
  "parityRate",
  "threshold",
  "sampleSize",
  "counterexample",
  "unverifiableReason",
  "normalizationRulesApplied",
  "evidenceBundle",
  "replayRecipe",
  "selfCheckPassed",
  "selfCheckCitedFrom",
  "fixtureSetHash",
  "ruleSetHash",
  "candidateHash",
  "harnessVersion",
  "generatedAt",
] as const satisfies ReadonlyArray<keyof Verdict>

const counterexampleJson = ({ fixtureId, field, legacy, candidate }: Counterexample): string =>
  `{"fixtureId":${JSON.stringify(fixtureId)},"field":${JSON.stringify(field)},"legacy":${legacy},"candidate":${candidate}}`

/** The published form: verdict.json, and stdout under `--ci`. */
export const verdictJson = (verdict: Verdict): string => {
  const members = KEY_ORDER.filter((key) => verdict[key] !== undefined).map((key) => {
    const value = key === "counterexample" ? counterexampleJson(verdict[key]!) : JSON.stringify(verdict[key])
    return `  "${key}": ${value}`
  })
  return `{\n${members.join(",\n")}\n}\n`
}

export const exitCodeOf = (verdict: Pick<Decision, "verdict" | "unverifiableReason">): number =>
  verdict.unverifiableReason === "SELF_CHECK_FAILED" ? 4 : { PARITY: 0, DIVERGED: 1, UNVERIFIABLE: 2 }[verdict.verdict]
