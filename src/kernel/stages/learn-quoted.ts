import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { makeComparer } from "../compare/comparer.ts"
import { isIdName } from "../compare/names.ts"
import type { Failure } from "../model/failure.ts"
import type { FixtureSet } from "../model/fixture-set.ts"
import type { NoisyField } from "../model/findings.ts"
import type { RuleSet, RuleSpec } from "../model/rule.ts"
import type { Unverifiable } from "../model/unverifiable.ts"
import { Planner } from "../replay/plan.ts"
import { planSegment, segmentsOf } from "../replay/segments.ts"
import { formatSteps } from "../rules/field.ts"
import type { Services } from "../services/all.ts"
import { Masker } from "../services/masker.ts"
import type { Unit } from "../settings/unit.ts"

/** Each costs a pass. */
const MOST_TRIED = 4

/**
 * The request fields that look like ids and hold a short one from an earlier response, which no rule carries there.
 * That may be chance, so each is only worth trying.
 */
export const quotedIds = (
  unit: Unit,
  set: FixtureSet,
  { rules }: RuleSet,
): Effect.Effect<Array<NoisyField & { readonly proposal: RuleSpec }>, Unverifiable | Failure, Services> =>
  Effect.gen(function* () {
    const comparer = makeComparer(rules)
    if (!comparer.rules.hasIds) return []
    const planner = new Planner(comparer, yield* (yield* Masker).forReplay(unit, set), set)
    yield* Stream.runForEach(segmentsOf(set), (segment) => planSegment(set, planner, segment))
    return [...planner.uncarried]
      .filter(([name]) => isIdName(name))
      .sort(([, a], [, b]) => b - a)
      .slice(0, MOST_TRIED)
      .map(([name, fixtures]) => {
        const field = formatSteps([{ at: "request" }, { deep: name }])
        const example = { field, nature: "changed" } as const
        return { field, fixtures, rate: fixtures / set.count, example, valuesHash: "", proposal: { field, kind: "id" } }
      })
  })
