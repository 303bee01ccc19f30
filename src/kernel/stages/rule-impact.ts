import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { decide } from "../judge/decide.ts"
import { makeJudge } from "../judge/judge.ts"
import type { Failure } from "../model/failure.ts"
import { type RuleSpec, withDrafts } from "../model/rule.ts"
import { Evidence, type StoredRun } from "../services/evidence.ts"
import { NormalizationLedger } from "../services/normalization-ledger.ts"

/** Each is judged twice over, so the count is bounded. */
export const MOST_RUNS = 50

export interface ChangedVerdict {
  readonly verdictId: string
  readonly from: string
  readonly to: string
}

const rejudge = (
  { verdictId, basis, segments }: StoredRun,
  drafts: ReadonlyArray<RuleSpec>,
): Effect.Effect<ChangedVerdict, Failure> =>
  Effect.gen(function* () {
    const benches = [drafts.slice(0, -1), drafts].map((specs) => {
      const own = { ...basis, ruleSet: withDrafts(basis.ruleSet, specs) }
      return { basis: own, judge: makeJudge(own) }
    })
    yield* Stream.runForEach(segments, ({ segment, answers }) =>
      Effect.sync(() => benches.forEach(({ judge }) => judge.add(segment, answers))),
    )
    const [from, to] = benches.map(({ basis: own, judge }) => {
      const { verdict, unverifiableReason } = decide(own, judge.findings()).decision
      return unverifiableReason === null ? verdict : `${verdict} (${unverifiableReason})`
    })
    return { verdictId, from: from!, to: to! }
  })

/** The newest stored verdicts whose answers, under the rules in force, would come out otherwise with one more. */
export const verdictsChangedBy = (
  adapter: string,
  spec: RuleSpec,
): Effect.Effect<Array<ChangedVerdict>, Failure, Evidence | NormalizationLedger> =>
  Effect.gen(function* () {
    const { rules } = yield* (yield* NormalizationLedger).rules(adapter)
    const changed = yield* (yield* Evidence).runs(adapter).pipe(
      Stream.filter(({ basis }) => basis.obstacle === undefined),
      Stream.take(MOST_RUNS),
      Stream.mapEffect((run) => rejudge(run, [...rules, spec])),
      Stream.filter(({ from, to }) => from !== to),
      Stream.runCollect,
    )
    return [...changed]
  })
