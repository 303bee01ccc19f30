import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { decide } from "../judge/decide.ts"
import { makeJudge } from "../judge/judge.ts"
import type { SegmentAnswers } from "../model/answer.ts"
import type { Basis } from "../model/basis.ts"
import type { Segment } from "../model/fixture-set.ts"
import { ruleSetHashOf } from "../model/rule.ts"
import type { Decision } from "../model/verdict.ts"

export interface Rederived {
  readonly decision: Decision
  /** A sentence for each way in which the stored run is not what its hashes cite. */
  readonly problems: ReadonlyArray<string>
}

const problemsOf = (
  { adapter, unit, set, ruleSet, obstacle }: Basis,
  indexes: ReadonlyArray<number>,
): Array<string> => {
  const expected = set?.segments.length ?? 0
  // An obstacle stops a run, so it may end early, but it never skips.
  const isWhole = indexes.every((index, at) => index === at) && (obstacle !== undefined || indexes.length === expected)
  return [
    ...(isWhole ? [] : [`The fixture set has ${expected} segments, and not all of them were judged.`]),
    ...(ruleSetHashOf(ruleSet) === ruleSet.hash ? [] : ["The rules are not those of the cited rule-set hash."]),
    ...(set === undefined || (set.adapter === adapter && set.unit === unit)
      ? []
      : [`The fixture set was recorded for ${set.adapter}/${set.unit}.`]),
  ]
}

/** Judges a stored run again, with the kernel that judges a live one. It needs no service. */
export const rederive = <E>(
  basis: Basis,
  segments: Stream.Stream<{ readonly segment: Segment; readonly answers: SegmentAnswers }, E>,
): Effect.Effect<Rederived, E> =>
  Effect.gen(function* () {
    const judge = makeJudge(basis)
    const indexes: Array<number> = []
    yield* Stream.runForEach(segments, ({ segment, answers }) =>
      Effect.sync(() => {
        judge.add(segment, answers)
        indexes.push(segment.index)
      }),
    )
    return { decision: decide(basis, judge.findings()).decision, problems: problemsOf(basis, indexes) }
  })
