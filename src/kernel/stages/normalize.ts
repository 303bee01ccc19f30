import * as Effect from "effect/Effect"
import { type Failure, InvalidInput } from "../model/failure.ts"
import { type Rule, type RuleSpec, withDrafts } from "../model/rule.ts"
import { isUnverifiable } from "../model/unverifiable.ts"
import { targetsOf } from "../replay/targets.ts"
import { ruleProblem } from "../rules/check.ts"
import { formatSteps, parseField } from "../rules/field.ts"
import type { Services } from "../services/all.ts"
import { checkReason, NormalizationLedger, type Rationale } from "../services/normalization-ledger.ts"
import { WorkLedger } from "../services/work-ledger.ts"
import { Workspace } from "../services/workspace.ts"
import { findAdapter } from "../settings/unit.ts"
import { type ChangedVerdict, verdictsChangedBy } from "./rule-impact.ts"
import { whereSeen } from "./rule-reach.ts"
import { selfReplay } from "./selfcheck.ts"

type Ledgers = NormalizationLedger | WorkLedger

const announce = (
  adapter: string,
  action: "add" | "retire",
  rules: ReadonlyArray<Rule>,
  rationale: Rationale,
): Effect.Effect<void, Failure, Ledgers> =>
  Effect.gen(function* () {
    const { hash } = yield* (yield* NormalizationLedger).rules(adapter)
    for (const { id, field } of rules) {
      yield* (yield* WorkLedger).append({
        type: "rule-changed",
        adapter,
        action,
        ruleId: id,
        field,
        ...rationale,
        ruleSetHash: hash,
      })
    }
  })

/** A change that the work-ledger could not be told of is not made. */
const rationaleFor = (reason: string): Effect.Effect<Rationale, Failure, Workspace | WorkLedger> =>
  Effect.gen(function* () {
    yield* checkReason(reason)
    yield* (yield* WorkLedger).head
    return { reason: reason.trim(), author: yield* (yield* Workspace).author }
  })

/** Adds rules that have been checked already, and tells the work-ledger. */
export const acceptRules = (
  adapter: string,
  specs: Parameters<NormalizationLedger["Type"]["add"]>[1],
  reason: string,
): Effect.Effect<ReadonlyArray<Rule>, Failure, Ledgers | Workspace> =>
  Effect.gen(function* () {
    const rationale = yield* rationaleFor(reason)
    const rules = yield* (yield* NormalizationLedger).add(adapter, specs, rationale)
    return yield* Effect.as(announce(adapter, "add", rules, rationale), rules)
  })

export const retireRule = (
  adapter: string,
  ruleId: string,
  reason: string,
): Effect.Effect<Rule, Failure, Ledgers | Workspace> =>
  Effect.gen(function* () {
    yield* findAdapter((yield* Workspace).settings, adapter)
    const rationale = yield* rationaleFor(reason)
    const rule = yield* (yield* NormalizationLedger).retire(adapter, ruleId, rationale)
    return yield* Effect.as(announce(adapter, "retire", [rule], rationale), rule)
  })

export interface Added {
  readonly rule: Rule
  /** Units whose self-replay could not vouch for the rule, and why. */
  readonly unchecked: ReadonlyArray<{ readonly unit: string; readonly why: string }>
  readonly changedVerdicts: ReadonlyArray<ChangedVerdict>
}

/** Adds one rule, after finding its field, trying it against legacy, and judging the stored runs again with it. */
export const addRule = (adapter: string, written: RuleSpec, reason: string): Effect.Effect<Added, Failure, Services> =>
  Effect.gen(function* () {
    yield* checkReason(reason)
    const problem = ruleProblem(written)
    if (problem !== undefined) return yield* new InvalidInput({ problem, next: "See `harness normalize add --help`." })
    const spec = { ...written, field: formatSteps(parseField(written.field)!) }
    const recorded = yield* whereSeen(adapter, spec)
    const ruleSet = withDrafts(yield* (yield* NormalizationLedger).rules(adapter), [spec])
    const checkedAgainst: Array<string> = []
    const unchecked: Array<Added["unchecked"][number]> = []
    for (const { unit, set } of recorded) {
      const why = unit.adapterSettings.retired
        ? "Legacy is retired."
        : yield* Effect.flatMap(targetsOf(unit), (targets) => selfReplay(unit, set, ruleSet, targets)).pipe(
            Effect.map(({ findings: { selfCheck }, obstacle }) =>
              selfCheck.compared === set.count && !selfCheck.noise.some(({ field }) => field === spec.field)
                ? undefined
                : obstacle?.detail,
            ),
            Effect.catchIf(isUnverifiable, ({ detail }) => Effect.succeed(detail)),
            Effect.scoped,
          )
      if (why === undefined) checkedAgainst.push(...Object.keys(set.classes))
      else unchecked.push({ unit: unit.name, why })
    }
    const changedVerdicts = yield* verdictsChangedBy(adapter, spec)
    const [rule] = yield* acceptRules(adapter, [{ ...spec, checkedAgainst: [...new Set(checkedAgainst)] }], reason)
    return { rule: rule!, unchecked, changedVerdicts }
  })
