import type { Observation } from "./exchange.ts"

/** A recorded id and the one a target gave in its place, both masked. */
export type Pairing = readonly [recorded: string, live: string]

/** What one target did with one fixture, masked. */
export type Answer = Answered | Unanswered

export interface Answered extends Observation {
  /** The pairings that earlier answers put into this request. */
  readonly carried?: ReadonlyArray<Pairing>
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
