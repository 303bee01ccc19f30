import type { Request } from "./exchange.ts"
import type { Obstacle } from "./reason.ts"
import type { RuleSpec } from "./rule.ts"

/** One field that differs. Values are masked, exact JSON, and left out where the field is absent. */
export interface FieldDiff {
  readonly field: string
  /** `reordered` and `respelled` are one value in another order or spelling, which no rule has judged. */
  readonly nature: "changed" | "reordered" | "respelled" | "unparseable"
  readonly legacy?: string
  readonly candidate?: string
  readonly note?: string
}

/** A difference that a rule removed. */
export interface Exclusion {
  readonly field: string
  readonly ruleId: string
}

/** How one answer differs from its recording. */
export interface FixtureDiff {
  readonly fixtureId: string
  readonly request: Request
  /** `declared` is a decision that flipped inside the declared scope. */
  readonly outcome: "diverged" | "unjudged" | "declared" | "self-check"
  /** In the order status, headers, body, effects. */
  readonly differences: ReadonlyArray<FieldDiff>
  /** How many more differences there are than are listed. */
  readonly unlisted: number
  readonly excluded: ReadonlyArray<Exclusion>
}

/** The fixtures that diverge in one way. */
export interface DivergenceGroup {
  /** Stable across runs and sets, so that triage can tell a repeat. */
  readonly signature: string
  /** The field, with `[*]` for each index. */
  readonly field: string
  /** For example `value changed` or `missing from the candidate`. */
  readonly change: string
  readonly count: number
  /** The smallest of them. */
  readonly example: { readonly fixtureId: string; readonly difference: FieldDiff }
}

/** A field on which legacy disagrees with itself, or that differs only in order or spelling. */
export interface NoisyField {
  readonly field: string
  /** Where it was seen, if that is only part of where the field stands. */
  readonly route?: string
  readonly fixtures: number
  /** Of all the fixtures compared. */
  readonly rate: number
  readonly example: FieldDiff
  /** Covers the first of the live values. Two passes that agree on it saw no noise, but a change. */
  readonly valuesHash: string
  /** The narrowest rule that covers what was seen; none where no rule should. */
  readonly proposal?: RuleSpec
}

/** Which fields a planted wrong value would be caught in. */
export interface Coverage {
  readonly fields: number
  readonly blind: ReadonlyArray<{ readonly field: string; readonly by: string }>
}

/** What comparing every answer with its recording found. */
export interface Findings {
  readonly sampleSize: number
  readonly agreed: number
  readonly diverged: number
  readonly unjudged: number
  readonly declared: number
  /** The smallest diverging fixture. */
  readonly smallest?: FixtureDiff
  /** The smallest fixture that diverges in a `critical` field, with that difference first. */
  readonly critical?: FixtureDiff
  /** Largest first. */
  readonly groups: ReadonlyArray<DivergenceGroup>
  /** Why the first unjudged fixture is so. */
  readonly obstacle?: Obstacle
  readonly missingRules: ReadonlyArray<NoisyField>
  readonly selfCheck: {
    readonly compared: number
    readonly disagreed: number
    /** Set when legacy left a fixture unanswered. */
    readonly obstacle?: Obstacle
    readonly noise: ReadonlyArray<NoisyField>
  }
  /** By rule id, how many differences each rule removed from either side. Every rule in force has an entry. */
  readonly ruleHits: Readonly<Record<string, number>>
  readonly coverage: Coverage
}

/** The counterexample after shrinking it against both live targets. */
export type Minimized =
  | {
      readonly shrunk: true
      /** The steps that still show it; the last one diverges. */
      readonly steps: ReadonlyArray<Request>
      readonly difference: FieldDiff
      /** What was dropped, such as `query parameter page`. */
      readonly dropped: ReadonlyArray<string>
      readonly tries: number
    }
  | { readonly shrunk: false; readonly why: string }
