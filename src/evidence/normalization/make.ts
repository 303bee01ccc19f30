import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import { isSameTarget, type Rule } from "../../kernel/model/rule.ts"
import { ruleProblem } from "../../kernel/rules/check.ts"
import { checkReason, type NormalizationLedger, type Rationale } from "../../kernel/services/normalization-ledger.ts"
import { type Entry, ruleSetOf } from "./entries.ts"

/** Where each adapter's entries are kept. */
export interface Shelf {
  readonly read: (adapter: string) => Effect.Effect<ReadonlyArray<Entry>, Failure>
  readonly write: (adapter: string, entries: ReadonlyArray<Entry>) => Effect.Effect<void, Failure>
  /** Keeps other writers out while `change` runs. */
  readonly exclusively: <A>(adapter: string, change: Effect.Effect<A, Failure>) => Effect.Effect<A, Failure>
}

const signed = ({ reason, author }: Rationale): Effect.Effect<Pick<Rule, "reason" | "author" | "date">, InvalidInput> =>
  Effect.map(Effect.zipRight(checkReason(reason), Clock.currentTimeMillis), (now) => ({
    reason,
    author,
    date: new Date(now).toISOString().slice(0, 10),
  }))

export const makeNormalizationLedger = (shelf: Shelf): NormalizationLedger["Type"] => ({
  rules: (adapter, version) =>
    Effect.flatMap(shelf.read(adapter), (entries) =>
      version !== undefined && version > entries.length
        ? new InvalidInput({
            problem: `The normalization ledger of ${adapter} has no version ${version}; its newest is ${entries.length}.`,
            next: "Check out the commit that has it.",
          })
        : Effect.succeed(ruleSetOf(entries.slice(0, version))),
    ),

  add: (adapter, specs, rationale) =>
    shelf.exclusively(
      adapter,
      Effect.gen(function* () {
        const signature = yield* signed(rationale)
        const entries = [...(yield* shelf.read(adapter))]
        const inForce = [...ruleSetOf(entries).rules]
        const added: Array<Rule> = []
        for (const { field, kind, key, within, match, when, checkedAgainst } of specs) {
          const spec = { field, kind, key, within, match, when }
          const problem = ruleProblem(spec)
          if (problem !== undefined)
            return yield* new InvalidInput({ problem, next: "See `harness normalize add --help`." })
          const supersedes = [...inForce, ...added].findLast((rule) => isSameTarget(rule, spec))?.id
          const whole = { id: `${kind}-${entries.length + 1}`, ...spec, ...signature, checkedAgainst, supersedes }
          const rule = Object.fromEntries(
            Object.entries(whole).filter(([, value]) => value !== undefined),
          ) as unknown as Rule
          added.push(rule)
          entries.push({ action: "add", ...rule })
        }
        yield* shelf.write(adapter, entries)
        return added
      }),
    ),

  retire: (adapter, ruleId, rationale) =>
    shelf.exclusively(
      adapter,
      Effect.gen(function* () {
        const signature = yield* signed(rationale)
        const entries = yield* shelf.read(adapter)
        const { rules } = ruleSetOf(entries)
        const named = rules.filter(({ id, field }) => id === ruleId || field === ruleId)
        const [rule] = named
        if (rule === undefined || named.length > 1) {
          return yield* new InvalidInput({
            problem: `${named.length > 1 ? "More than one" : "No"} rule in force for ${adapter} is named ${ruleId}.`,
            next: `${suggest(
              ruleId,
              (rule ? named : rules).map(({ id }) => id),
            )} \`harness normalize list --adapter ${adapter}\` shows them.`,
          })
        }
        yield* shelf.write(adapter, [
          ...entries,
          { action: "retire", supersedes: rule.id, field: rule.field, kind: rule.kind, ...signature },
        ])
        return rule
      }),
    ),
})
