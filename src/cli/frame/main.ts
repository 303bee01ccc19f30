import { suggest } from "../../kernel/model/nearest.ts"
import { HARNESS_VERSION } from "../../kernel/model/version.ts"
import { COMMANDS, overview } from "./commands.ts"
import { leave, NO_VERDICT } from "./exit.ts"
import { listenForSignals } from "./signals.ts"

// Node's own exit code for a crash is 1, which means DIVERGED.
const crash = (error: unknown): void =>
  leave({
    code: NO_VERDICT,
    stderr: `harness: a defect stopped the run.\n${error instanceof Error ? error.stack : error}\n`,
  })

export const main = async (args: ReadonlyArray<string>): Promise<void> => {
  process.on("uncaughtException", crash).on("unhandledRejection", crash)
  // A reader that went away is no reason to change the exit code.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})
  const [name] = args
  if (name === undefined) return leave({ code: NO_VERDICT, stderr: overview() })
  if (["--help", "-h", "help"].includes(name)) return leave({ code: 0, stdout: overview() })
  if (name === "--version") return leave({ code: 0, stdout: `${HARNESS_VERSION}\n` })
  if (!Object.hasOwn(COMMANDS, name)) {
    const advice = `${suggest(name, Object.keys(COMMANDS))} \`harness --help\` lists them.`
    return leave({ code: NO_VERDICT, stderr: `harness: there is no command ${JSON.stringify(name)}.\n${advice}\n` })
  }
  listenForSignals()
  const [{ run }, command] = await Promise.all([import("./run.ts"), COMMANDS[name]!.load()])
  leave(await run(command.default, args))
}
