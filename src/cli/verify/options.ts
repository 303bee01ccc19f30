import * as Args from "@effect/cli/Args"
import type * as Command from "@effect/cli/Command"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { adapterWord, optionalFlag, unitWord } from "../frame/command.ts"

export const options = {
  adapter: adapterWord.pipe(Args.withDefault(undefined)),
  unit: unitWord.pipe(Args.withDefault(undefined)),
  changed: optionalFlag("changed", "A git ref: verify each unit whose sources changed since the merge base with it."),
  fixtures: optionalFlag("fixtures", "The id of a fixture set, in place of the newest."),
  rules: Options.integer("rules").pipe(
    Options.withDescription("A version of the normalization ledger, in place of the newest."),
    Options.withDefault(undefined),
  ),
  threshold: Options.float("threshold").pipe(
    Options.withDescription("The percentage that must agree. It is logged, and a lowered one never promotes."),
    Options.withDefault(undefined),
  ),
  out: optionalFlag("out", "The folder in which to make the bundle."),
  junit: optionalFlag("junit", "A file to write JUnit XML to."),
}

export type Given = Command.Command.ParseConfig<typeof options> & { readonly ci: boolean }

const problemWith = ({ adapter, unit, changed, fixtures, rules, threshold = 100 }: Given): string | undefined => {
  if (changed === undefined && unit === undefined)
    return `The argument <${adapter === undefined ? "adapter" : "unit"}> is missing. Name an adapter and a unit, or give --changed.`
  // Up to 1 it is far more likely a fraction, which as a percentage would pass nearly anything.
  if (!(threshold === 0 || (threshold > 1 && threshold <= 100)))
    return "--threshold takes a percentage up to 100: write 99.5 for 99.5%."
  if (rules !== undefined && rules < 0) return "--rules takes a version from 0 up."
  if (rules !== undefined && adapter === undefined) return "--rules is a version of one adapter's rules: name it."
  return fixtures !== undefined && unit === undefined ? "--fixtures is a set of one unit: name it." : undefined
}

export const checkOptions = (given: Given): Effect.Effect<void, InvalidInput> => {
  const problem = problemWith(given)
  return problem === undefined ? Effect.void : new InvalidInput({ problem, next: "See `harness verify --help`." })
}
