import { LIMITS } from "../../kernel/model/limits.ts"
import { optionsOf } from "./curl-options.ts"
import { curlRequest } from "./curl-request.ts"
import { attemptAll, type Draft, type Found, type Pass, Unusable } from "./draft.ts"
import { entryTooLarge, linesOf, type TrafficFile } from "./file.ts"
import { Shell, type ShellCommand, UNSET } from "./shell.ts"
import { unset } from "./variables.ts"

const CURL = /(?:^|[/\\])curl(?:\.exe)?$/
/** The start of a command that a browser copied for cmd.exe. */
const FOR_CMD = /^\s*curl(?:\.exe)? (?:.*\^\s*$|(?:-\S+ )*\^")/

/** No request goes to a URL's host, so variables there need no value. */
const withNamedHost = (url: string): string =>
  url.replace(/^(?:https?:\/\/)?[^/?]*(?=[/?])/, (origin) =>
    origin.replace(new RegExp(`${UNSET}(\\w+)${UNSET}`, "g"), "$$$1"),
  )

const draftsOf = ({ words, problem }: ShellCommand, file: TrafficFile): Array<Draft> => {
  if (problem !== undefined) throw new Unusable(problem)
  const [program = "", ...args] = words[0] === "$" ? words.slice(1) : words
  if (!CURL.test(program)) throw new Unusable("it is not a curl command")
  const options = optionsOf(args).map(([name, value]) => [name, name === "url" ? withNamedHost(value) : value] as const)
  const missing = options.find(([, value]) => value.includes(UNSET))
  if (missing !== undefined) throw unset(missing[1].split(UNSET)[1]!)
  const urls = options.filter(([name]) => name === "url").map(([, url]) => url)
  if (urls.length === 0) throw new Unusable("it has no URL")
  if (urls.length > 100) throw new Unusable("it has more than 100 URLs")
  // A stray word, which a wrong quote leaves behind, would otherwise pass for a host.
  if (!urls.every((url) => /^(?:\w+:\/\/|\/|localhost|[\w$-]+[.:/][\w$]|\[)/.test(url)))
    throw new Unusable("one of its arguments is neither an option nor a URL")
  return urls.map((url) => curlRequest(options, url, file))
}

/** The requests of the commands in `lines`, which a .http file may hold in place of a request line. */
export const curlDrafts = (lines: ReadonlyArray<string>, file: TrafficFile): Array<Draft> => {
  const shell = new Shell()
  lines.forEach((line, at) => shell.take(line, at + 1))
  shell.end()
  return shell.commands.flatMap((command) => draftsOf(command, file))
}

/** The words of a command in cmd.exe's spelling: a caret escapes the next character, and then `\"` is a quote. */
const cmdWords = (text: string): Array<string> => {
  const words: Array<string> = []
  let word: string | undefined
  let quoted = false
  for (const [piece, escaped] of text.replace(/\^\n?([^])/g, "$1").matchAll(/\\(["\\])|[^\s"\\]+|[^]/g)) {
    if (piece === '"') quoted = !quoted
    if (quoted || !/^\s/.test(piece)) word = (word ?? "") + (escaped ?? (piece === '"' ? "" : piece))
    else {
      if (word !== undefined && word !== "&") words.push(word)
      word = undefined
    }
  }
  return word === undefined ? words : [...words, word]
}

export const readCurl = (file: TrafficFile): Pass =>
  async function* () {
    const shell = new Shell()
    let cmd: { line: number; text: string } | undefined
    const endCmd = (): void => {
      if (cmd) shell.commands.push({ line: cmd.line, words: cmdWords(cmd.text) })
      cmd = undefined
    }
    const drain = (): Array<Found> =>
      shell.commands.splice(0).flatMap((command) => attemptAll(`line ${command.line}`, () => draftsOf(command, file)))
    for await (const { first, lines } of linesOf(file)) {
      for (const [offset, line] of lines.entries()) {
        if (cmd === undefined && shell.size === 0 && FOR_CMD.test(line)) cmd = { line: first + offset, text: "" }
        if (cmd === undefined) shell.take(line, first + offset)
        else {
          // After a closing caret, an empty line is a line feed inside the command.
          const goesOn = line.trimEnd().endsWith("^") || (line === "" && cmd.text !== "")
          cmd.text += `${line.trimEnd()}\n`
          if (!goesOn) endCmd()
        }
        if (Math.max(shell.size, cmd?.text.length ?? 0) > LIMITS.bodyBytes)
          throw entryTooLarge(file, `line ${first + offset}`)
      }
      yield drain()
    }
    endCmd()
    shell.end()
    yield drain()
  }
