import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { type Rule, RULE_KINDS } from "../kernel/model/rule.ts"
import { plural } from "../kernel/model/text.ts"
import { ruleFlags } from "../kernel/rules/command.ts"
import { NormalizationLedger } from "../kernel/services/normalization-ledger.ts"
import { Workspace } from "../kernel/services/workspace.ts"
import { findAdapter } from "../kernel/settings/unit.ts"
import { addRule, retireRule } from "../kernel/stages/normalize.ts"
import { command, flag, group, optionalFlag, word } from "./frame/command.ts"
import { liveLayer } from "./services.ts"

const adapter = flag("adapter", "The adapter whose normalization ledger this is.")
const reason = flag("reason", "Why. It is kept for good, and stands in every bundle.")

const ruleLine = (rule: Rule): string => `${rule.id}: ${rule.field} ${ruleFlags(rule)}`

const add = command(
  "add",
  {
    summary: "Adds a rule that removes one kind of noise from one field.",
    example: 'harness normalize add response.body.servedAt --adapter shop --kind timestamp --reason "the clock"',
  },
  {
    field: word("field", "Such as response.body.items[*].updatedAt. It may hold [*], .* and ..name."),
    adapter,
    kind: Options.choice("kind", RULE_KINDS).pipe(Options.withDescription(`One of ${RULE_KINDS.join(", ")}.`)),
    key: optionalFlag("key", "For unordered: the member by which elements are paired."),
    within: optionalFlag(
      "within",
      "For tolerance: how far apart two numbers may be. For timestamp: the same, in seconds.",
    ),
    match: optionalFlag("match", "For pattern: a regular expression that both values must match."),
    when: optionalFlag("when", "Narrows the rule to any of a method, a route and a status: 'GET /orders/:id 404'."),
    reason,
  },
  ({ adapter, reason, ci: _, ...spec }) =>
    Effect.gen(function* () {
      const added = yield* addRule(adapter, spec, reason)
      const { rule, unchecked, changedVerdicts } = added
      const lines = [
        `Added ${ruleLine(rule)}${rule.supersedes === undefined ? "" : `, in place of ${rule.supersedes}`}`,
        ...(rule.checkedAgainst.length === 0
          ? []
          : [`Checked by self-replay against ${rule.checkedAgainst.join(", ")}.`]),
        ...unchecked.map(({ unit, why }) => `Not checked against ${unit}. ${why}`),
        changedVerdicts.length === 0
          ? "It would change no stored verdict."
          : `It would change ${plural(changedVerdicts.length, "stored verdict")}:`,
        ...changedVerdicts.map(({ verdictId, from, to }) => `  ${verdictId}: ${from} → ${to}`),
        `Next: commit fixtures/${adapter}/, then harness selfcheck ${adapter}`,
      ]
      return { json: added, text: lines.join("\n") }
    }).pipe(Effect.provide(liveLayer())),
)

const list = command(
  "list",
  { summary: "Lists the rules in force.", example: "harness normalize list --adapter shop" },
  { adapter: adapter.pipe(Options.withDefault(undefined)) },
  (given) =>
    Effect.gen(function* () {
      const { settings } = yield* Workspace
      if (given.adapter !== undefined) yield* findAdapter(settings, given.adapter)
      const adapters = yield* Effect.forEach(
        given.adapter === undefined ? Object.keys(settings.adapters) : [given.adapter],
        (name) =>
          Effect.map(
            Effect.flatMap(NormalizationLedger, (ledger) => ledger.rules(name)),
            (ruleSet) => ({ adapter: name, ...ruleSet }),
          ),
      )
      const lines = adapters.flatMap(({ adapter: name, version, rules }) => [
        `${name}: ${plural(rules.length, "rule")} in force at version ${version}`,
        ...rules.flatMap((rule) => [`  ${ruleLine(rule)}`, `    ${rule.reason} (${rule.author}, ${rule.date})`]),
      ])
      return {
        json: { adapters },
        text: [...lines, "Next: withdraw one with harness normalize retire <rule> --adapter A --reason TEXT"].join(
          "\n",
        ),
      }
    }).pipe(Effect.provide(liveLayer())),
)

const retire = command(
  "retire",
  {
    summary: "Withdraws a rule, by a new entry that supersedes it.",
    example: 'harness normalize retire timestamp-1 --adapter shop --reason "the field is stable now"',
  },
  { rule: word("rule", "The rule's id, or its field if only one rule has that."), adapter, reason },
  (given) =>
    Effect.map(retireRule(given.adapter, given.rule, given.reason), (rule) => ({
      json: { retired: rule },
      text: `Retired ${ruleLine(rule)}\nNext: commit fixtures/${given.adapter}/, then harness selfcheck ${given.adapter}`,
    })).pipe(Effect.provide(liveLayer())),
)

export default group("normalize", [add, list, retire])
