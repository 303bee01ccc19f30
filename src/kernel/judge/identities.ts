import { type Alone, compareAlone, type Comparer, type Reading } from "../compare/comparer.ts"
import type { Comparison } from "../compare/differ.ts"
import { LONG_ID, Renaming } from "../compare/renaming.ts"
import type { Answered, Pairing } from "../model/answer.ts"
import { isToken } from "../model/token.ts"

/** Compares one side's answers in recorded order, and holds their ids to one renaming. */
export type Identities = (reading: Reading, answer: Answered, known: Alone | undefined) => Comparison

/** For a scenario that writes, in which every id counts. */
export const scenarioIdentities = (comparer: Comparer): Identities => {
  const renaming = new Renaming()
  return (reading, answer) => {
    // Only the replay knows which tokens stand for an id that an earlier response showed.
    for (const [recorded, live] of answer.carried ?? []) if (isToken(recorded)) renaming.pair(recorded, live)
    return comparer.compare(reading, answer, renaming)
  }
}

const isLong = ([recorded]: Pairing): boolean => recorded.length >= LONG_ID

/**
 * For one segment of reads. They have nothing to do with each other, but a long id that two of them hold is no
 * coincidence. It ends with the segment, because the next one may have been answered by another process.
 */
export const readIdentities = (comparer: Comparer): Identities => {
  const shared = new Renaming()
  return (reading, answer, known) => {
    const alone = known ?? compareAlone(comparer, reading, answer)
    const before = shared.pairings.length
    if (alone.pairings.every((pairing) => !isLong(pairing) || shared.pair(...pairing))) return alone
    shared.undo(before)
    shared.redo(answer.carried ?? [])
    const together = comparer.compare(reading, answer, shared)
    shared.redo(shared.undo(before).filter(isLong))
    return together
  }
}
