import { cleanSamplesNeeded, CONFIDENCE, FIVE_NINES, lowerBound } from "../../kernel/judge/confidence.ts"
import { canonicalJson } from "../../kernel/model/hash.ts"
import { NOTHING_READ, sampleOf } from "../../kernel/model/oracle.ts"
import type { VerdictRow } from "../../kernel/model/work-event.ts"

type Figures = VerdictRow["oracles"][number]

export interface OracleView extends Omit<Figures, "threshold"> {
  readonly samples: number
  /** With the stated confidence, the true rate of posted events is at least this. */
  readonly lowerBound: number
  readonly cleanSamplesNeeded: number
  /** The figures are those of a unit's newest verdict, and none of its inputs has changed or gone stale. */
  readonly current: boolean
}

export interface Reconciliation {
  readonly target: number
  readonly confidence: number
  /** The oracles check the same events, so their samples are never added up: the weakest stands for all. */
  readonly weakest: string
  readonly samples: number
  readonly window: Figures["window"]
  readonly source: string
  readonly lowerBound: number
  readonly cleanSamplesNeeded: number
  /** Every oracle is current, and its bound reaches the target. */
  readonly met: boolean
  readonly oracles: ReadonlyArray<OracleView>
}

/** For the oracles `names`, from the `latest` figures of each. `standing` are those of the verdicts that still stand. */
export const reconciliationOf = (
  names: ReadonlyArray<string>,
  latest: ReadonlyArray<Figures>,
  standing: ReadonlyArray<Figures>,
): Reconciliation | null => {
  const current = new Set(standing.map((figures) => canonicalJson(figures)))
  const oracles = names.map((name): OracleView => {
    const figures = latest.find((each) => each.name === name) ?? { name, ...NOTHING_READ }
    const { threshold: _, ...counts } = figures
    const samples = sampleOf(figures)
    return {
      ...counts,
      samples,
      lowerBound: lowerBound(figures.posted, samples),
      cleanSamplesNeeded: cleanSamplesNeeded(figures.posted, samples),
      current: current.has(canonicalJson(figures)),
    }
  })
  const [weakest] = oracles.toSorted((a, b) => a.lowerBound - b.lowerBound)
  if (weakest === undefined) return null
  return {
    target: FIVE_NINES,
    confidence: CONFIDENCE,
    weakest: weakest.name,
    samples: weakest.samples,
    window: weakest.window,
    source: weakest.source,
    lowerBound: weakest.lowerBound,
    cleanSamplesNeeded: Math.max(...oracles.map((oracle) => oracle.cleanSamplesNeeded)),
    met: oracles.every((oracle) => oracle.current && oracle.cleanSamplesNeeded === 0),
    oracles,
  }
}
