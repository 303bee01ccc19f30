import * as Effect from "effect/Effect"
import { type Failure, messageOf } from "../../kernel/model/failure.ts"
import { type Holding, labelOf } from "./inventory.ts"

/** Something that a command had to leave as it is. `next` says how to reach it. */
export interface Omission {
  readonly place: string
  readonly problem: string
  readonly next: string
}

export const USE_ITS_KEY = "Run the command again with that masking key in HARNESS_MASK_KEY."

export const BEING_RECORDED = "it is being recorded"

export const beingRecorded = (holding: Holding): Omission => ({
  place: labelOf(holding),
  problem: BEING_RECORDED,
  next: "Stop the recording, then run the command again.",
})

export const damaged = (holding: Holding, problem: string): Omission => ({
  place: labelOf(holding),
  problem,
  next: `Restore it from version control, or run \`harness fixtures purge --confirm ${holding.id}\`.`,
})

export const unreadable = (holding: Holding, index: number): Omission =>
  damaged(holding, `segment ${index} cannot be read`)

/** Tokens can be searched for only with the key that made them. */
export const unlessKeyIsHere = (place: string, used: string | undefined, here: string | undefined): Array<Omission> => {
  if (here !== undefined && used === here) return []
  const problem =
    here === undefined ? "it is masked, and there is no masking key here" : "it was masked with another key"
  return [{ place, problem, next: USE_ITS_KEY }]
}

/** One place that cannot be read or written is no reason to leave all the others. */
export const orOmit =
  (place: string, omissions: Array<Omission>) =>
  <A, R>(work: Effect.Effect<A, Failure, R>): Effect.Effect<A | undefined, Failure, R> =>
    Effect.catchIf(
      work,
      (failure) => failure._tag !== "WorkLedgerUnavailable",
      (failure) =>
        Effect.sync(() => {
          const [problem = "", ...advice] = messageOf(failure).split("\n")
          return void omissions.push({ place, problem: problem.replace(/\.$/, ""), next: advice.join(" ") })
        }),
    )
