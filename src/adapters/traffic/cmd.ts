import { shellWord } from "../../kernel/model/text.ts"

/** A first line in cmd.exe's spelling, as browsers have copied it over the years. */
const FOR_CMD = /^\s*curl(?:\.exe)? (?:.*\^\s*$|(?:-\S+ )*\^"|"[^']*?(?:\^\\\^"|\^%\^|[{[]""))/

/** A caret escapes the next character. After that, `\"` is a quote, and so is `""` between quotes. */
const wordsOf = (text: string): Array<string> => {
  const words: Array<string> = []
  let word: string | undefined
  let quoted = false
  let previous = ""
  for (const [piece, escaped] of text.replace(/\^\n?([^])/g, "$1").matchAll(/\\(["\\])|[^\s"\\]+|[^]/g)) {
    if (piece === '"') quoted = !quoted
    const isDoubled = piece === '"' && previous === '"' && quoted
    previous = isDoubled ? "" : piece
    if (quoted || !/^\s/.test(piece)) word = (word ?? "") + (escaped ?? (piece === '"' && !isDoubled ? "" : piece))
    else {
      if (word !== undefined && word !== "&") words.push(word)
      word = undefined
    }
  }
  return word === undefined ? words : [...words, word]
}

/** Spells each curl command that was copied for cmd.exe as a POSIX shell would have it, on as many lines. */
export const withoutCmd = (text: string): string => {
  const lines = text.split(/\r\n?|\n/)
  const spelled: Array<string> = []
  for (let at = 0; at < lines.length; at++) {
    const first = at
    if (!FOR_CMD.test(lines[at]!)) {
      spelled.push(lines[at]!)
      continue
    }
    // After a closing caret, an empty line is a line feed inside the command.
    while (at + 1 < lines.length && (lines[at]!.trimEnd().endsWith("^") || lines[at] === "")) at++
    const own = lines.slice(first, at + 1).map((line) => `${line.trimEnd()}\n`)
    const command = wordsOf(own.join("")).map(shellWord).join(" ")
    spelled.push(command + "\n".repeat(Math.max(0, own.length - command.split("\n").length)))
  }
  return spelled.join("\n")
}
