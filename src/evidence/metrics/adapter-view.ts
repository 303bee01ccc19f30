import type { VerdictKind } from "../../kernel/model/verdict.ts"
import type { AdapterOverview, WorkOverview } from "../../kernel/model/work-overview.ts"
import type { AdapterSettings } from "../../kernel/settings/adapter.ts"
import type { Current } from "./current.ts"
import { type Reconciliation, reconciliationOf } from "./reconciliation.ts"
import { type Standing, standingOf, type State, STATES } from "./standing.ts"

export interface UnitView extends Standing {
  readonly unit: string
  /** Whether it is on the capability list, and so counts. */
  readonly capability: boolean
}

/** Rates are fractions, and null with nothing to divide by. */
export interface AdapterView {
  readonly adapter: string
  /** Whether its verdicts were compared with this workspace's sets, rules, configuration and sources. */
  readonly checked: boolean
  /** Every capability is covered, and reconciliation, if there is any, has met its target. */
  readonly complete: boolean
  readonly coverage: {
    readonly capabilities: number
    readonly rate: number | null
    readonly states: Readonly<Record<State, number>>
  }
  readonly units: ReadonlyArray<UnitView>
  readonly runs: number
  readonly verdicts: Readonly<Record<VerdictKind, number>>
  readonly divergenceRate: number | null
  /** A run that stopped before legacy had answered is neither passed nor failed. */
  readonly selfCheck: { readonly passed: number; readonly failed: number; readonly rate: number | null }
  readonly unverifiableRate: number | null
  readonly unverifiableByReason: Readonly<Record<string, { readonly runs: number; readonly rate: number | null }>>
  readonly oldestFixtureAgeSeconds: number | null
  readonly labBoots: { readonly ready: number; readonly failed: number; readonly rate: number | null }
  readonly rules: AdapterOverview["rules"]
  readonly verifyDurationMs: AdapterOverview["durationMs"]
  readonly reconciliation: Reconciliation | null
}

export interface Known {
  readonly adapter: string
  readonly logged?: AdapterOverview
  readonly settings?: AdapterSettings
  /** For each configured unit. */
  readonly current: ReadonlyMap<string, Current>
  readonly labBoots: WorkOverview["labBoots"]
  readonly now: number
}

const NOTHING_LOGGED: Omit<AdapterOverview, "adapter"> = {
  units: [],
  verdicts: { PARITY: 0, DIVERGED: 0, UNVERIFIABLE: 0 },
  selfChecksPassed: 0,
  unverifiable: {},
  durationMs: null,
  rules: { added: 0, retired: 0, addedInWindow: 0, retiredInWindow: 0 },
  oracles: [],
}

export const ratio = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole)

const unitViews = ({ logged, settings, current, now }: Known): Array<UnitView> => {
  const byName = new Map(logged?.units.map((each) => [each.unit, each]))
  const units = [...(current.size > 0 ? current : byName).keys()]
  const capabilities = new Set(settings?.capabilities ?? units)
  // Where the adapter has units, a verdict on any other was reached under a configuration that is gone.
  const otherwise = current.size > 0 ? { configHash: null } : {}
  return [...new Set([...capabilities, ...units])].map((unit) => ({
    unit,
    capability: capabilities.has(unit),
    ...standingOf(byName.get(unit), current.get(unit) ?? otherwise, now),
  }))
}

const coverageOf = (units: ReadonlyArray<UnitView>): AdapterView["coverage"] => {
  const capabilities = units.filter(({ capability }) => capability)
  const states = Object.fromEntries(STATES.map((state) => [state, 0])) as Record<State, number>
  for (const { state } of capabilities) states[state]++
  return { capabilities: capabilities.length, rate: ratio(states.covered, capabilities.length), states }
}

const bootsOf = ({ settings, labBoots }: Known): AdapterView["labBoots"] => {
  const stacks = settings ? [settings.legacy, settings.candidate].flatMap(({ lab, uses }) => [lab, uses]) : []
  const own = labBoots.filter(({ stack }) => stacks.includes(stack))
  const ready = own.reduce((sum, boots) => sum + boots.ready, 0)
  const failed = own.reduce((sum, boots) => sum + boots.failed, 0)
  return { ready, failed, rate: ratio(ready, ready + failed) }
}

const reconciled = (known: Known, units: ReadonlyArray<UnitView>): Reconciliation | null => {
  const { logged = NOTHING_LOGGED, settings, current } = known
  const names = current.size > 0 ? Object.keys(settings?.oracles ?? {}) : logged.oracles.map(({ name }) => name)
  const standing = units.filter(({ state, changed }) => state !== "stale" && changed.length === 0)
  const figures = logged.units
    .filter(({ unit }) => standing.some((each) => each.unit === unit))
    .flatMap(({ newest }) => newest.oracles)
  return reconciliationOf(names, logged.oracles, figures)
}

export const adapterView = (known: Known): AdapterView => {
  const { verdicts, unverifiable, selfChecksPassed: passed, rules, durationMs } = known.logged ?? NOTHING_LOGGED
  const units = unitViews(known)
  const coverage = coverageOf(units)
  const reconciliation = reconciled(known, units)
  const runs = verdicts.PARITY + verdicts.DIVERGED + verdicts.UNVERIFIABLE
  const failed = unverifiable["SELF_CHECK_FAILED"] ?? 0
  const ages = units.flatMap(({ fixtureAgeSeconds }) => fixtureAgeSeconds ?? [])
  return {
    adapter: known.adapter,
    checked: known.current.size > 0,
    complete: coverage.rate === 1 && (reconciliation?.met ?? true),
    coverage,
    units,
    runs,
    verdicts,
    divergenceRate: ratio(verdicts.DIVERGED, runs),
    selfCheck: { passed, failed, rate: ratio(passed, passed + failed) },
    unverifiableRate: ratio(verdicts.UNVERIFIABLE, runs),
    unverifiableByReason: Object.fromEntries(
      Object.entries(unverifiable).map(([reason, count]) => [reason, { runs: count, rate: ratio(count, runs) }]),
    ),
    oldestFixtureAgeSeconds: ages.length === 0 ? null : Math.max(...ages),
    labBoots: bootsOf(known),
    rules,
    verifyDurationMs: durationMs,
    reconciliation,
  }
}
