import { visible } from "../../kernel/model/text.ts"

// Nothing that passes through here can start a line, a link or a tag.

/** Any text as a code span. */
export const code = (text: string): string => {
  const shown = visible(text)
  const longestRun = (shown.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0)
  const fence = "`".repeat(longestRun + 1)
  const pad = /^$|^[ `]|[ `]$/.test(shown) ? " " : ""
  return `${fence}${pad}${shown}${pad}${fence}`
}

/** Quoted commands, and the addresses that GitHub would turn into links. Both become code. */
const LITERAL = /`([^`]+)`(?![^\s.,;:)])|((?:https?:\/\/|www\.)\S+|(?<![\w.+-])[\w.+-]+@[\w.-]+)/gi

/** An underscore inside a word is no emphasis, and reads better bare. */
const MARKUP = /[\\`*[\]<>&~$#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g

/** A sentence, for the middle of a line. */
export const prose = (text: string): string => {
  const shown = visible(text)
  const escaped = (start: number, end?: number): string => shown.slice(start, end).replace(MARKUP, "\\$&")
  let result = ""
  let at = 0
  for (const { index, 0: whole, 1: quoted } of shown.matchAll(LITERAL)) {
    result += escaped(at, index)
    // Backticks that touch would read as one longer fence.
    result += `${result.endsWith("`") ? " " : ""}${code(quoted ?? whole)}`
    at = index + whole.length
  }
  return result + escaped(at)
}

/** Past this width a column is not padded, so one long cell does not stretch every row. */
const PADDED_WIDTH = 60

/** The lines of a table whose cells are Markdown already, padded to read as well in a terminal. */
export const table = (head: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string>>): Array<string> => {
  const cells = [head, ...rows].map((row) => row.map((cell) => cell.replaceAll("|", "\\|")))
  const widths = head.map((_, column) =>
    cells.reduce((widest, row) => Math.min(PADDED_WIDTH, Math.max(widest, row[column]!.length)), 3),
  )
  const line = (row: ReadonlyArray<string>): string =>
    `| ${row.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ")} |`
  return [line(cells[0]!), line(widths.map((width) => "-".repeat(width))), ...cells.slice(1).map(line)]
}

/** A file from its paragraphs. An empty one is left out. */
export const page = (paragraphs: ReadonlyArray<ReadonlyArray<string>>): string =>
  `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`
