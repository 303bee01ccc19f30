import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { type Failure, InvalidInput } from "../model/failure.ts"
import type { Rule, RuleSet, RuleSpec } from "../model/rule.ts"

/** Who changed a rule, and why. */
export interface Rationale {
  readonly reason: string
  readonly author: string
}

export const checkReason = (reason: string): Effect.Effect<void, InvalidInput> =>
  reason.trim() === ""
    ? new InvalidInput({
        problem: "A change of rules needs a reason.",
        next: "Say in --reason why this difference does not count.",
      })
    : Effect.void

export class NormalizationLedger extends Context.Tag("parity-harness/NormalizationLedger")<
  NormalizationLedger,
  {
    /** The rules in force now, or after the first `version` entries. */
    readonly rules: (adapter: string, version?: number) => Effect.Effect<RuleSet, Failure>
    /** Each rule supersedes the one in force for the same field, kind and scope. */
    readonly add: (
      adapter: string,
      specs: ReadonlyArray<RuleSpec & { readonly checkedAgainst: ReadonlyArray<string> }>,
      rationale: Rationale,
    ) => Effect.Effect<ReadonlyArray<Rule>, Failure>
    readonly retire: (adapter: string, ruleId: string, rationale: Rationale) => Effect.Effect<Rule, Failure>
  }
>() {}
