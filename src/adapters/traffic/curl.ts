import { withoutCmd } from "./cmd.ts"
import { optionsOf } from "./curl-options.ts"
import { curlRequest } from "./curl-request.ts"
import { attemptAll, type Draft, type Found, type Pass, Unusable } from "./draft.ts"
import { type TrafficFile, wholeText } from "./file.ts"
import { curlCommands, type ShellCommand, UNSET } from "./shell.ts"
import { unset, type Variables } from "./variables.ts"

const SCRIPT_BYTES = 64 * 1024 * 1024

/** No request goes to a URL's host, so variables there need no value. */
const withNamedHost = (url: string): string =>
  url.replace(/^(?:https?:\/\/)?[^/?]*(?=[/?])/, (origin) =>
    origin.replace(new RegExp(`${UNSET}(\\w+)${UNSET}`, "g"), "$$$1"),
  )

const draftsOf = (command: ShellCommand, file: TrafficFile): Array<Draft> => {
  if ("problem" in command) throw new Unusable(command.problem)
  const { args, input } = command
  const options = optionsOf(args).map(([name, value]) => [name, name === "url" ? withNamedHost(value) : value] as const)
  const missing = [...options.map(([, value]) => value), input].find((value) => value?.includes(UNSET))
  if (missing !== undefined) throw unset(missing.split(UNSET)[1]!)
  const urls = options.filter(([name]) => name === "url").map(([, url]) => url)
  if (urls.length === 0) throw new Unusable("it has no URL")
  if (urls.length > 100) throw new Unusable("it has more than 100 URLs")
  // A stray word, which a wrong quote leaves behind, would otherwise pass for a host.
  if (!urls.every((url) => /^(?:\w+:\/\/|\/|localhost|[\w$-]+[.:/][\w$]|\[)/.test(url)))
    throw new Unusable("one of its arguments is neither an option nor a URL")
  return urls.map((url) => curlRequest(options, url, file, input))
}

/** The requests of the commands in `lines`, which a .http file may hold in place of a request line. */
export const curlDrafts = (lines: ReadonlyArray<string>, file: TrafficFile): Array<Draft> =>
  [...curlCommands(lines.join("\n"), () => undefined)].flatMap((command) => draftsOf(command, file))

export const readCurl = async (file: TrafficFile, environment: Variables): Promise<Pass> => {
  const script = withoutCmd(await wholeText(file, SCRIPT_BYTES))
  return function* () {
    const batch: Array<Found> = []
    for (const command of curlCommands(script, environment)) {
      batch.push(...attemptAll(`line ${command.line}`, () => draftsOf(command, file)))
      if (batch.length >= 16) yield batch.splice(0)
    }
    yield batch
  }
}
