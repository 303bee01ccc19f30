import * as Args from "@effect/cli/Args"
import type * as Cli from "@effect/cli/Command"
import * as Options from "@effect/cli/Options"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Failure } from "../../kernel/model/failure.ts"
import type { Unverifiable } from "../../kernel/model/unverifiable.ts"
import { type Declaration, type Parameter, parameterOf } from "./parameter.ts"

/** What a command has to say. It is printed after the command's teardown, so a failed run leaves stdout empty. */
export interface Outcome {
  /** For `--ci`: one object, or its JSON text. */
  readonly json: object | string
  /** For people. It ends by naming the next step. */
  readonly text: string
  readonly exitCode?: number
}

export type CommandError = Failure | Unverifiable

export interface About {
  readonly summary: string
  readonly example: string
}

export interface Command {
  readonly name: string
  readonly about: About
  readonly parameters: ReadonlyArray<Parameter>
  readonly handler: (parsed: Record<string, unknown>) => Effect.Effect<Outcome, CommandError, Scope.Scope>
}

export interface Group {
  readonly name: string
  readonly members: readonly [Command, ...Array<Command>]
}

const ci = Options.boolean("ci").pipe(Options.withDescription("Print one JSON object, and nothing else, on stdout."))

/** A command that takes `--ci` and has one example in its help. */
export const command = <const Config extends Readonly<Record<string, Declaration>>>(
  name: string,
  about: About,
  config: Config,
  handler: (
    parsed: Cli.Command.ParseConfig<Config> & { readonly ci: boolean },
  ) => Effect.Effect<Outcome, CommandError, Scope.Scope>,
): Command => ({
  name,
  about,
  parameters: Object.entries({ ...config, ci }).map(([key, declaration]) => parameterOf(key, declaration)),
  handler: handler as Command["handler"],
})

/** A verb that only holds other commands. */
export const group = (name: string, members: Group["members"]): Group => ({ name, members })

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
