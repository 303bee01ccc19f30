import { suggest } from "../../kernel/model/nearest.ts"
import { visible } from "../../kernel/model/text.ts"
import { HARNESS_VERSION } from "../../kernel/model/version.ts"
import { COMMANDS, overview } from "./commands.ts"
import { guardEnding, leave, NO_VERDICT } from "./exit.ts"
import { listenForSignals } from "./signals.ts"

const dispatch = async (args: ReadonlyArray<string>): Promise<void> => {
  const global = args[0] === "--ci" ? ["--ci"] : []
  const [name, ...rest] = args.slice(global.length)
  const say = (key: string, text: string): void =>
    leave({ code: 0, stdout: `${args.includes("--ci") ? JSON.stringify({ [key]: text }) : text}\n` })
  if (name === undefined) return leave({ code: NO_VERDICT, stderr: `${overview()}\n` })
  if (name === "help" && Object.hasOwn(COMMANDS, rest[0] ?? "")) return dispatch([...global, ...rest, "--help"])
  if (["--help", "-h", "help"].includes(name)) return say("help", overview())
  if (["--version", "-v", "version"].includes(name)) return say("version", HARNESS_VERSION)
  if (!Object.hasOwn(COMMANDS, name)) {
    const advice = `${suggest(name, Object.keys(COMMANDS))} \`harness --help\` lists them.`
    return leave({ code: NO_VERDICT, stderr: `harness: There is no command "${visible(name)}".\n${advice}\n` })
  }
  listenForSignals()
  const [{ run }, command] = await Promise.all([import("./run.ts"), COMMANDS[name]!.load()])
  leave(await run(command.default, [...global, ...rest]))
}

export const main = (args: ReadonlyArray<string>): Promise<void> => {
  guardEnding()
  return dispatch(args)
}
