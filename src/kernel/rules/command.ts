import type { RuleSpec } from "../model/rule.ts"
import { shellWord } from "../model/text.ts"

const OPTIONS = ["key", "within", "match", "when"] as const

/** A rule's kind and options, as they are typed. */
export const ruleFlags = (spec: RuleSpec): string =>
  [
    `--kind ${spec.kind}`,
    ...OPTIONS.flatMap((name) => (spec[name] === undefined ? [] : [`--${name} ${shellWord(spec[name])}`])),
  ].join(" ")

const REASONS = {
  timestamp: "a time that the service reads from its clock",
  id: "generated afresh by each service",
  unordered: "the order carries no meaning",
  tolerance: "varies slightly between runs",
  pattern: "varies between runs within this shape",
  "null-as-absent": "null and absent mean the same here",
  ignore: "differs on every run",
} as const

/** The command that adds a rule, ready to paste. */
export const ruleCommand = (adapter: string, spec: RuleSpec): string =>
  `harness normalize add ${shellWord(spec.field)} --adapter ${shellWord(adapter)} ${ruleFlags(spec)} --reason ${shellWord(REASONS[spec.kind])}`
