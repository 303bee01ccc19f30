import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { selfCheckObstacle } from "../judge/decide.ts"
import { makeJudge } from "../judge/judge.ts"
import type { Failure } from "../model/failure.ts"
import type { Findings } from "../model/findings.ts"
import type { FixtureSet } from "../model/fixture-set.ts"
import type { Obstacle } from "../model/reason.ts"
import type { RuleSet } from "../model/rule.ts"
import type { Unverifiable } from "../model/unverifiable.ts"
import { replay } from "../replay/replay.ts"
import { type Targets, targetsOf } from "../replay/targets.ts"
import type { Services } from "../services/all.ts"
import { Evidence } from "../services/evidence.ts"
import { FixtureStore } from "../services/fixture-store.ts"
import { NormalizationLedger } from "../services/normalization-ledger.ts"
import type { Unit } from "../settings/unit.ts"
import { claimOf, policyOf } from "./inputs.ts"

export interface SelfChecked {
  readonly set: FixtureSet
  readonly findings: Findings
  /** Undefined when legacy agreed with every fixture. */
  readonly obstacle: Obstacle | undefined
}

/** One pass of a set against legacy, under any rules. */
export const selfReplay = (
  unit: Unit,
  set: FixtureSet,
  ruleSet: RuleSet,
  targets: Targets,
): Effect.Effect<SelfChecked, Unverifiable | Failure, Services> =>
  Effect.gen(function* () {
    const job = { unit, set, ruleSet, policy: policyOf(unit), candidateHash: "", sides: ["legacy"] as const, from: 0 }
    const judge = makeJudge(job)
    yield* Stream.runForEach(replay(job, targets), ({ segment, answers, prepared }) =>
      Effect.sync(() => judge.add(segment, answers, prepared)),
    )
    const findings = judge.findings(Object.keys(unit.adapterSettings.units).length > 1)
    return { set, findings, obstacle: selfCheckObstacle(findings) ?? findings.obstacle }
  })

/** Compares legacy with the unit's newest recording under the rules in force, and signs the fact if they agree. */
export const selfcheck = (
  unit: Unit,
  started?: Targets,
): Effect.Effect<SelfChecked, Unverifiable | Failure, Services> =>
  Effect.gen(function* () {
    const set = yield* (yield* FixtureStore).find(unit.adapter, unit.name)
    const ruleSet = yield* (yield* NormalizationLedger).rules(unit.adapter)
    const checked = yield* selfReplay(unit, set, ruleSet, started ?? (yield* targetsOf(unit)))
    if (checked.obstacle === undefined)
      yield* (yield* Evidence).attestSelfCheck(claimOf(set, { ruleSet, policy: policyOf(unit) }))
    return checked
  }).pipe(Effect.scoped, Effect.withSpan("selfcheck"))
