import { CHANNELS } from "../model/exchange.ts"
import type { RuleKind, RuleSpec } from "../model/rule.ts"
import { Cursor } from "./cursor.ts"
import { formatSteps, parseField } from "./field.ts"
import { parseScope } from "./scope.ts"

const TAKES: Readonly<Record<"key" | "within" | "match", ReadonlyArray<RuleKind>>> = {
  key: ["unordered"],
  within: ["tolerance", "timestamp"],
  match: ["pattern"],
}

const WILD = String.raw`(?:\.\*|\[\*\])*`
const EVERYTHING = new RegExp(
  String.raw`^(?:(?:(?:response|\*)(?:\.body|\.\*)|(?:response)?\.\.body)(?:\.lines)?|${CHANNELS.join("|")})${WILD}$`,
)

const namesStatus = (field: string): boolean => {
  const response = Cursor.of([{ field }]).child("response")
  return response.here.length > 0 || response.child("status").here.length > 0
}

const regExpProblem = (source: string): string | undefined => {
  try {
    return void new RegExp(source)
  } catch (error) {
    return `--match is no regular expression: ${(error as SyntaxError).message}.`
  }
}

/** Why a rule cannot stand, if it cannot. */
export const ruleProblem = (spec: RuleSpec): string | undefined => {
  const steps = parseField(spec.field)
  if (steps === undefined) return `${spec.field} is not written as a field, such as response.body.items[*].price.`
  for (const [option, kinds] of Object.entries(TAKES) as Array<[keyof typeof TAKES, ReadonlyArray<RuleKind>]>) {
    if (spec[option] !== undefined && !kinds.includes(spec.kind))
      return `--${option} goes with ${kinds.join(" or ")} only.`
  }
  if (spec.kind === "tolerance" && spec.within === undefined) return "A tolerance rule needs --within."
  if (spec.kind === "pattern" && !spec.match) return "A pattern rule needs --match."
  if (spec.within !== undefined && !/^(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d{1,3})?$/i.test(spec.within)) {
    return "--within takes a number such as 0.01; for a timestamp, seconds."
  }
  if (spec.when !== undefined && (parseScope(spec.when) === undefined || spec.when.trim() === "/**")) {
    return "--when takes any of a method, a route and a status, such as 'GET /orders/:id 404'."
  }
  if (namesStatus(spec.field)) return "No rule may cover response.status."
  if (spec.kind === "ignore" && spec.when === undefined && EVERYTHING.test(formatSteps(steps))) {
    return `Ignoring ${spec.field} everywhere would leave nothing of it checked. Narrow the rule with --when.`
  }
  return spec.match === undefined ? undefined : regExpProblem(spec.match)
}
