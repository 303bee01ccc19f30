import type { FixtureSet } from "./fixture-set.ts"
import type { OracleReport } from "./oracle.ts"
import type { Obstacle } from "./reason.ts"
import type { RuleSet } from "./rule.ts"

/** The settings that bear on a comparison. */
export interface Policy {
  /** The fraction of fixtures that had to agree in this run. */
  readonly threshold: number
  /** The adapter's own, which `--threshold` does not change. */
  readonly declaredThreshold: number
  readonly critical: ReadonlyArray<string>
  /** When set, the only response headers that are compared. */
  readonly headers?: ReadonlyArray<string>
  /** The decision events that may flip between admitted and rejected. */
  readonly declaredScope?: DeclaredScope
}

export interface DeclaredScope {
  readonly ids: ReadonlyArray<string>
  readonly patterns: ReadonlyArray<{ readonly source: string; readonly flags: string }>
}

/** A signed statement that legacy once agreed with a set under a rule set. */
export interface SelfCheckClaim {
  readonly adapter: string
  readonly unit: string
  readonly fixtureSetHash: string
  readonly ruleSetHash: string
  /** `Policy.headers`, which changes what agreeing means. */
  readonly headers?: ReadonlyArray<string>
}

export interface CitedSelfCheck {
  readonly checkedAt: string
  /** The DSSE envelope, as JSON. */
  readonly envelope: string
}

/** With the stored answers, all that a verdict is derived from. A bundle holds it so that an audit can do the same. */
export interface Basis {
  readonly adapter: string
  readonly unit: string
  readonly set?: FixtureSet
  readonly ruleSet: RuleSet
  readonly policy: Policy
  readonly candidateHash: string
  readonly configHash: string
  readonly oracles: ReadonlyArray<OracleReport>
  /** What stopped the run, if anything did. */
  readonly obstacle?: Obstacle
  /** Stands in for the self-check once legacy is retired. */
  readonly citedSelfCheck?: CitedSelfCheck
}
