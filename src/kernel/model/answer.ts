import type { Observation } from "./exchange.ts"

/** A recorded id and the one a target gave in its place, both masked. */
export type Pairing = readonly [recorded: string, live: string]

/** A masked value that passed a rule while it was still real, and as what. */
export type Check = readonly [field: string, ruleId: string, passed: string]

/** What one target did with one fixture, masked. */
export type Answer = Answered | Unanswered

export interface Answered extends Observation {
  /** The pairings that earlier answers put into this request. */
  readonly carried?: ReadonlyArray<Pairing>
  readonly checks?: ReadonlyArray<Check>
}

export interface Unanswered {
  readonly failure: "unreachable" | "too-large" | "secret-missing" | "write-withheld" | "erased"
  readonly detail: string
}

export const isAnswered = (answer: Answer): answer is Answered => "response" in answer

/** Both targets' answers to one segment, entry for entry. A side that was not asked has none. */
export interface SegmentAnswers {
  readonly legacy?: ReadonlyArray<Answer>
  readonly candidate?: ReadonlyArray<Answer>
}
