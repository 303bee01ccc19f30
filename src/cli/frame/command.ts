import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as Options from "@effect/cli/Options"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import type { Unverifiable } from "../../kernel/model/unverifiable.ts"

/** What a command has to say. It is printed after the command's teardown, so a failed run leaves stdout empty. */
export interface Outcome {
  /** For `--ci`: one object, or its JSON text. */
  readonly json: object | string
  /** For people. It ends by naming the next step. */
  readonly text: string
  readonly exitCode?: number
}

export class Outcomes extends Context.Tag("parity-harness/Outcomes")<Outcomes, (outcome: Outcome) => void>() {}

export type CommandError = Failure | Unverifiable

// oxlint-disable-next-line typescript/no-explicit-any -- a command is invariant in its parsed options
export type AnyCommand = Command.Command<string, Outcomes, CommandError, any>

export interface About {
  readonly summary: string
  readonly example: string
}

const ci = Options.boolean("ci").pipe(Options.withDescription("Print one JSON object, and nothing else, on stdout."))

/** A command that takes `--ci` and has one example in its help. */
export const command = <const Config extends Command.Command.Config>(
  name: string,
  about: About,
  config: Config,
  handler: (
    parsed: Command.Command.ParseConfig<Config> & { readonly ci: boolean },
  ) => Effect.Effect<Outcome, CommandError, Scope.Scope>,
): AnyCommand =>
  Command.make(name, { ...config, ci }, (parsed) =>
    Effect.flatMap(Effect.scoped(handler(parsed as Parameters<typeof handler>[0])), (outcome) =>
      Effect.map(Outcomes, (say) => say(outcome)),
    ),
  ).pipe(Command.withDescription(HelpDoc.blocks([HelpDoc.p(about.summary), HelpDoc.p(`Example: ${about.example}`)])))

/** A verb that only holds other commands. */
export const group = (name: string, members: readonly [AnyCommand, ...Array<AnyCommand>]): AnyCommand => {
  const names = members.flatMap((member) => [...Command.getNames(member)])
  const incomplete = new InvalidInput({
    problem: `\`harness ${name}\` needs one of: ${names.join(", ")}.`,
    next: `See \`harness ${name} --help\`.`,
  })
  return Command.make(name, {}, () => incomplete).pipe(Command.withSubcommands(members))
}

/** A positional argument. */
export const word = (name: string, description: string): Args.Args<string> =>
  Args.text({ name }).pipe(Args.withDescription(description))

/** An option that takes text. */
export const flag = (name: string, description: string): Options.Options<string> =>
  Options.text(name).pipe(Options.withDescription(description))

/** An option that takes text and may be left out. */
export const optionalFlag = (name: string, description: string): Options.Options<string | undefined> =>
  flag(name, description).pipe(Options.withDefault(undefined))

export const adapterWord = word("adapter", "An adapter of harness.config.ts.")
export const unitWord = word("unit", "One of the adapter's units.")
