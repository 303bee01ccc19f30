import * as Command from "@effect/cli/Command"
import type { Usage } from "@effect/cli/Usage"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as Option from "effect/Option"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import type { AnyCommand } from "./command.ts"

/** Each flag of a usage, and whether it takes a value. */
const flagsOf = (usage: Usage): Array<readonly [string, boolean]> => {
  switch (usage._tag) {
    case "Named":
      return usage.names
        .filter((name) => name.startsWith("-"))
        .map((name) => [name, Option.isSome(usage.acceptedValues)])
    case "Optional":
    case "Repeated":
      return flagsOf(usage.usage)
    case "Alternation":
    case "Concat":
      return [...flagsOf(usage.left), ...flagsOf(usage.right)]
    default:
      return []
  }
}

/** The parser would take a mistyped flag as an argument, and has built-in flags that no command here should have. */
export const checkFlags = (command: AnyCommand, args: ReadonlyArray<string>): Effect.Effect<void, InvalidInput> => {
  const member = Option.getOrUndefined(HashMap.get(Command.getSubcommands(command), args[1] ?? ""))
  const usage = Command.getUsage(member === undefined ? command : ({ descriptor: member } as AnyCommand))
  const known = new Map([...flagsOf(usage), ["--help", false], ["-h", false]])
  for (let at = 0; at < args.length; at++) {
    const [name = "", value] = args[at]!.split("=")
    if (!name.startsWith("-")) continue
    if (!known.has(name)) {
      const verb = args.slice(0, member === undefined ? 1 : 2).join(" ")
      return new InvalidInput({
        problem: `\`harness ${verb}\` has no option ${name}.`,
        next: `${suggest(name, [...known.keys()])} See \`harness ${verb} --help\`.`,
      })
    }
    if (known.get(name) && value === undefined) at++
  }
  return Effect.void
}
