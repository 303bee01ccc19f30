import * as CliConfig from "@effect/cli/CliConfig"
import * as Command from "@effect/cli/Command"
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as ValidationError from "@effect/cli/ValidationError"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Path from "@effect/platform/Path"
import * as Terminal from "@effect/platform/Terminal"
import * as Cause from "effect/Cause"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Option from "effect/Option"
import { stripVTControlCharacters } from "node:util"
import { remedyOf } from "../../kernel/model/reason.ts"
import { visible } from "../../kernel/model/text.ts"
import { isUnverifiable, obstacleOf } from "../../kernel/model/unverifiable.ts"
import { exitCodeOf } from "../../kernel/model/verdict.ts"
import { HARNESS_VERSION } from "../../kernel/model/version.ts"
import { type AnyCommand, type CommandError, type Outcome, Outcomes } from "./command.ts"
import { type Ending, NO_VERDICT } from "./exit.ts"
import { checkFlags } from "./flags.ts"
import { interrupted } from "./signals.ts"

/** Lines for a terminal: no recorded byte can move the cursor. */
const lines = (text: string): string => `${text.trimEnd().split("\n").map(visible).join("\n")}\n`

const plain = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(/\n\s*\n(\s*\n)+/g, "\n\n")
    .trim()

const toStderr = Logger.make(({ message }) => void process.stderr.write(lines([message].flat().join(" "))))

// The parser asks for files and a terminal only on behalf of prompts and file options, and no command has those.
const parserServices = Layer.mergeAll(
  CliConfig.layer({ isCaseSensitive: true, showBuiltIns: false, showTypes: false }),
  FileSystem.layerNoop({}),
  Path.layer,
  Layer.mock(Terminal.Terminal, {}),
  Logger.replace(Logger.defaultLogger, toStderr),
)

const printed = ({ json, text, exitCode = 0 }: Outcome, ci: boolean): Ending => ({
  code: exitCode,
  stdout: lines(ci ? (typeof json === "string" ? json : JSON.stringify(json, null, 2)) : text),
})

const refusal = (error: CommandError | ValidationError.ValidationError, verb: string, ci: boolean): Ending => {
  if (ValidationError.isValidationError(error)) {
    // The parser repeats arguments, and one may be a connection string.
    const problem = plain(HelpDoc.toAnsiText(error.error)).replace(/(?<=:\/\/)\S*(?=@)|(?<=password=)[^\s&]+/gi, "***")
    return { code: NO_VERDICT, stderr: lines(`harness: ${problem}\nSee \`harness ${verb} --help\`.`) }
  }
  if (!isUnverifiable(error)) return { code: NO_VERDICT, stderr: lines(`harness: ${error.message}`) }
  const obstacle = obstacleOf(error)
  const json = { unverifiableReason: obstacle.reason, detail: obstacle.detail, remedy: remedyOf(obstacle) }
  const exitCode = exitCodeOf({ verdict: "UNVERIFIABLE", ...json })
  const text = `⚠ ${obstacle.reason}: ${obstacle.detail}\n${json.remedy}`
  return ci ? printed({ json, text, exitCode }, ci) : { code: exitCode, stderr: lines(text) }
}

/** Runs one command to its end, teardown included, and says what to print and how to exit. */
export const run = async (command: AnyCommand, args: ReadonlyArray<string>): Promise<Ending> => {
  const ci = args.includes("--ci")
  let ending: Ending = { code: NO_VERDICT, stderr: "harness: the command gave no result.\n" }
  const showHelp = (text: unknown): Effect.Effect<void> =>
    Effect.sync(() => void (ending = { code: 0, stdout: lines(plain(String(text))) }))
  const parse = Command.run(command, { name: "harness", version: HARNESS_VERSION, executable: "harness" })
  const program = Effect.consoleWith((console) =>
    checkFlags(command, args).pipe(
      Effect.andThen(parse(["", "", ...args.slice(1)])),
      Console.withConsole({ ...console, log: showHelp, error: () => Effect.void }),
    ),
  ).pipe(
    Effect.provideService(Outcomes, (outcome) => void (ending = printed(outcome, ci))),
    Effect.provide(parserServices),
  )
  const exit = interrupted.aborted ? Exit.void : await Effect.runPromiseExit(program, { signal: interrupted })
  if (interrupted.aborted) return { code: interrupted.reason as number, stderr: "harness: interrupted.\n" }
  if (Exit.isSuccess(exit)) return ending
  const failure = Cause.isDie(exit.cause) ? Option.none() : Cause.failureOption(exit.cause)
  return Option.isSome(failure)
    ? refusal(failure.value, args[0]!, ci)
    : { code: NO_VERDICT, stderr: lines(`harness: a defect stopped the run.\n${Cause.pretty(exit.cause)}`) }
}
