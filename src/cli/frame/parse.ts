import * as Args from "@effect/cli/Args"
import * as CliConfig from "@effect/cli/CliConfig"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import { parseArgs } from "node:util"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import { usageOf } from "./help.ts"
import { isOption, type Parameter } from "./parameter.ts"

// The library reads each value, but does not split the line. There it would take a mistyped flag for an argument and
// the word after a switch for its value, obey `--version` given as a value, and repeat in its errors what may be a secret.

const CONFIG = CliConfig.make({ isCaseSensitive: true })

interface Line {
  readonly help: boolean
  readonly options: ReadonlyMap<string, ReadonlyArray<string>>
  readonly positionals: ReadonlyArray<string>
  readonly problem: string | undefined
}

const split = (parameters: ReadonlyArray<Parameter>, args: ReadonlyArray<string>): Line => {
  const known = new Map(parameters.filter(isOption).map((each) => [each.name, each]))
  const types = [...known].map(([name, { takes }]) => [name.slice(2), { type: takes ? "string" : "boolean" }])
  const { tokens, positionals } = parseArgs({
    args: [...args],
    options: Object.fromEntries(types),
    strict: false,
    tokens: true,
  })
  const options = new Map<string, Array<string>>()
  const problems: Array<string> = []
  let help = false
  for (const token of tokens) {
    if (token.kind !== "option") continue
    const name = args[token.index]!.split("=")[0]!
    const parameter = known.get(name)
    const { value, inlineValue } = token
    if (name === "--help" || name === "-h") help = true
    else if (parameter === undefined) problems.push(`There is no option ${name}. ${suggest(name, [...known.keys()])}`)
    else if (parameter.takes === undefined) {
      if (value !== undefined) problems.push(`${name} takes no value.`)
      options.set(name, [])
    } else if (value === undefined || (!inlineValue && value.startsWith("--"))) problems.push(`${name} needs a value.`)
    else if (options.has(name) && !parameter.repeated) problems.push(`${name} is given twice.`)
    else options.set(name, [...(options.get(name) ?? []), value])
  }
  return { help, options, positionals, problem: problems[0] }
}

const whyNot = ({ name, takes = "" }: Parameter, typed: string | undefined): string => {
  if (typed === undefined) return `${name} is missing.`
  if (takes === "integer" || takes === "float") return `${name} takes a ${takes === "float" ? "" : "whole "}number.`
  return `${name} has no such choice. ${suggest(typed, takes.split(" | "))}`
}

/** The value of each parameter by its key, or "help". `words` is what was typed to reach the command. */
export const parse = (
  words: string,
  parameters: ReadonlyArray<Parameter>,
  args: ReadonlyArray<string>,
): Effect.Effect<Record<string, unknown> | "help", InvalidInput> =>
  Effect.gen(function* () {
    const refuse = (problem: string): InvalidInput =>
      new InvalidInput({ problem, next: `Usage: ${usageOf(words, parameters)}\nSee \`${words} --help\`.` })
    const line = split(parameters, args)
    if (line.help) return "help"
    if (line.problem !== undefined) return yield* refuse(line.problem)
    const options = HashMap.fromIterable(line.options)
    const parsed: Record<string, unknown> = {}
    // Output names a unit as `shop/items`, so that is taken for both words.
    const [first = "", ...others] = line.positionals
    const isPair = parameters[0]?.name === "<adapter>" && !isOption(parameters[1]!) && /^[^/]+\/[^/]+$/.test(first)
    let rest: ReadonlyArray<string> = isPair ? [...first.split("/"), ...others] : line.positionals
    for (const parameter of parameters) {
      const { key, name, declaration } = parameter
      const typed = isOption(parameter) ? line.options.get(name)?.[0] : rest[0]
      const refused = Effect.mapError(() => refuse(whyNot(parameter, typed)))
      if (Args.isArgs(declaration)) [rest, parsed[key]] = yield* refused(Args.validate(declaration, rest, CONFIG))
      else parsed[key] = yield* refused(Options.parse(declaration, options, CONFIG))
    }
    return rest.length === 0 ? parsed : yield* refuse("There are too many arguments. Quote a value that has spaces.")
    // The library asks for files and a terminal only on behalf of prompts and file options, and no command has those.
  }) as Effect.Effect<Record<string, unknown> | "help", InvalidInput>
