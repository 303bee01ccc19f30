import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Logger from "effect/Logger"
import * as Option from "effect/Option"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import { remedyOf } from "../../kernel/model/reason.ts"
import { visible } from "../../kernel/model/text.ts"
import { isUnverifiable, obstacleOf } from "../../kernel/model/unverifiable.ts"
import { exitCodeOf } from "../../kernel/model/verdict.ts"
import type { Command, CommandError, Group, Outcome } from "./command.ts"
import { type Ending, NO_VERDICT } from "./exit.ts"
import { commandHelp, groupHelp } from "./help.ts"
import { parse } from "./parse.ts"
import { interrupted } from "./signals.ts"
import { traced } from "./tracing.ts"

/** GitHub's runner obeys `##[command]` anywhere in a line of the log. JSON text stays the same JSON. */
const inert = (text: string): string =>
  process.env["GITHUB_ACTIONS"] === "true" ? text.replaceAll("##[", "##\\u005b") : text

/** Lines for a terminal: no recorded byte can move the cursor. */
const lines = (text: string): string => `${inert(text).trimEnd().split("\n").map(visible).join("\n")}\n`

const toStderr = Logger.make(({ message }) => void process.stderr.write(lines([message].flat().join(" "))))

const help = (text: string): Effect.Effect<Outcome> => Effect.succeed({ json: { help: text }, text })

const perform = (
  words: string,
  command: Command | Group,
  args: ReadonlyArray<string>,
): Effect.Effect<Outcome, CommandError> => {
  if (!("members" in command)) {
    return Effect.flatMap(parse(words, command.parameters, args), (parsed) =>
      parsed === "help" ? help(commandHelp(words, command)) : traced(Effect.scoped(command.handler(parsed))),
    )
  }
  const at = args.findIndex((arg) => arg !== "--ci")
  const typed = args[at] ?? "-"
  const member = command.members.find(({ name }) => name === typed)
  if (member !== undefined) return perform(`${words} ${typed}`, member, args.toSpliced(at, 1))
  if (["--help", "-h", "help"].includes(typed)) return help(groupHelp(words, command))
  const names = command.members.map(({ name }) => name)
  const isLeftOut = typed.startsWith("-")
  return new InvalidInput({
    problem: isLeftOut
      ? `\`${words}\` goes on with one of: ${names.join(", ")}.`
      : `\`${words}\` has no such command. ${suggest(typed, names)}`,
    next: `See \`${words} --help\`.`,
  })
}

const printed = ({ json, text, exitCode = 0 }: Outcome, ci: boolean): Ending => ({
  code: exitCode,
  stdout: lines(ci ? (typeof json === "string" ? json : JSON.stringify(json, null, 2)) : text),
})

const refusal = (error: CommandError, ci: boolean): Ending => {
  if (!isUnverifiable(error)) return { code: NO_VERDICT, stderr: lines(`harness: ${error.message}`) }
  const obstacle = obstacleOf(error)
  const json = { unverifiableReason: obstacle.reason, detail: obstacle.detail, remedy: remedyOf(obstacle) }
  const exitCode = exitCodeOf({ verdict: "UNVERIFIABLE", ...json })
  const text = `⚠ ${obstacle.reason}: ${obstacle.detail}\n${json.remedy}`
  return ci ? printed({ json, text, exitCode }, ci) : { code: exitCode, stderr: lines(text) }
}

/** Runs one command to its end, teardown included, and says what to print and how to exit. */
export const run = async (command: Command | Group, args: ReadonlyArray<string>): Promise<Ending> => {
  const ci = args.includes("--ci")
  const program = perform(`harness ${command.name}`, command, args).pipe(
    Effect.provide(Logger.replace(Logger.defaultLogger, toStderr)),
  )
  const exit = interrupted.aborted ? undefined : await Effect.runPromiseExit(program, { signal: interrupted })
  if (exit === undefined || interrupted.aborted)
    return { code: interrupted.reason as number, stderr: "harness: interrupted.\n" }
  if (Exit.isSuccess(exit)) return printed(exit.value, ci)
  const failure = Cause.isDie(exit.cause) ? Option.none() : Cause.failureOption(exit.cause)
  return Option.isSome(failure)
    ? refusal(failure.value, ci)
    : { code: NO_VERDICT, stderr: lines(`harness: a defect stopped the run.\n${Cause.pretty(exit.cause)}`) }
}
