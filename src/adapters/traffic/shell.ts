import { LIMITS } from "../../kernel/model/limits.ts"
import { fromEnvironment } from "./variables.ts"

export interface ShellCommand {
  readonly line: number
  readonly words: Array<string>
  /** Why its words cannot be known without running something. */
  problem?: string
}

/** A variable without a value leaves its name in the word, between two of this noncharacter. */
export const UNSET = "\ufdd0"

type Quote = "" | "'" | '"' | "$'"

const SUBSTITUTION = "it uses a shell substitution, which is never run"
const DOLLAR = String.raw`\$\([^)]*\)?|\x60[^\x60]*\x60?|\$\{[^}]*\}?|\$\w+`

/** The next piece of a line, by the quote that is open. The last choice of each takes any character. */
const PIECE: Readonly<Record<Quote, RegExp>> = {
  "": new RegExp(String.raw`[^\s\\'"$\x60;&|<>#]+|\s+|\\\s*$|\\.|\$'|${DOLLAR}|&&|\|\||&?>[>&]?|[^]`, "y"),
  "'": /[^']+|'/y,
  '"': new RegExp(String.raw`[^\\"$\x60]+|\\[\\"$\x60]|\\$|${DOLLAR}|[^]`, "y"),
  "$'": /[^\\']+|(?:\\x[\da-f]{1,2}|\\[0-7]{1,3}){1,4096}|\\u[\da-f]{1,4}|\\.|[^]/iy,
}

const CONTROLS: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
}

const ansiEscape = (piece: string): string => {
  if (/^\\u[\da-f]/i.test(piece)) return String.fromCharCode(parseInt(piece.slice(2), 16))
  if (!/^\\(?:x[\da-fA-F]|[0-7])/.test(piece)) return CONTROLS[piece[1] ?? ""] ?? piece.replace(/^\\(?=[\\'"?])/, "")
  const codes = piece.split("\\").slice(1)
  return Buffer.from(
    codes.map((code) => (/^x/i.test(code) ? parseInt(code.slice(1), 16) : parseInt(code, 8))),
  ).toString()
}

/** Splits lines into commands and words as a POSIX shell does. It knows plain variables, and runs nothing. */
export class Shell {
  readonly commands: Array<ShellCommand> = []
  /** The length of the command that is being read. */
  size = 0
  readonly #variables = new Map<string, string>()
  #command: ShellCommand | undefined
  #word: string | undefined
  #quote: Quote = ""
  #redirected = false
  #piped = false

  take(line: string, number: number): void {
    this.size += line.length + 1
    for (let at = 0; at < line.length && this.size <= LIMITS.bodyBytes;) {
      const pattern = PIECE[this.#quote]
      pattern.lastIndex = at
      const piece = pattern.exec(line)![0]
      at += piece.length
      if (this.#quote === "" && piece === "#" && this.#word === undefined) break
      this.#command ??= { line: number, words: [] }
      if (at === line.length && /^\\\s*$/.test(piece) && (this.#quote === "" || this.#quote === '"')) return
      if (this.#quote === "") this.#bare(piece, line[at])
      else this.#quoted(piece)
    }
    if (this.size > LIMITS.bodyBytes) return
    if (this.#quote === "") this.end()
    else this.#add("\n")
  }

  end(): void {
    this.#endWord()
    const command = this.#command
    if (command && this.size > LIMITS.bodyBytes) command.problem = "it is too large"
    if (command && this.#quote !== "")
      command.problem = "a quote in it is never closed, so the rest of the file is part of it"
    if (command && command.words.length > 0 && !this.#assigns(command)) {
      // What a command's output is piped into, such as jq, is no entry.
      if (!this.#piped || command.words.includes("curl")) this.commands.push(command)
    }
    this.#command = undefined
    this.#piped = this.#redirected = false
    this.size = 0
  }

  #assigns({ words, problem }: ShellCommand): boolean {
    const pairs = (words[0] === "export" ? words.slice(1) : words).map((word) => /^(\w+)=([^]*)$/.exec(word))
    if (!pairs.every((pair) => pair !== null)) return false
    for (const [, name, value] of pairs) {
      if (problem === undefined) this.#variables.set(name!, value!)
      else this.#variables.delete(name!)
    }
    return problem === undefined
  }

  #add(text: string): void {
    this.#word = (this.#word ?? "") + text
  }

  #endWord(): void {
    if (this.#word === undefined) return
    if (!this.#redirected) this.#command!.words.push(this.#word)
    this.#word = undefined
    this.#redirected = false
  }

  #bare(piece: string, next = " "): void {
    if (piece === "'" || piece === '"' || piece === "$'") {
      this.#quote = piece
      this.#add("")
    } else if (piece === "&" && this.#word !== undefined && /\S/.test(next)) {
      // An unquoted query string: a shell would cut it here, which nobody means.
      this.#add(piece)
    } else if (/^(?:;|&&?|\|\|?)$/.test(piece)) {
      this.end()
      this.#piped = piece === "|"
    } else if (/^(?:&?>|<)/.test(piece)) {
      if (/^\d$/.test(this.#word ?? "")) this.#word = undefined
      if (piece === "<") this.#command!.problem ??= "it reads standard input"
      this.#endWord()
      this.#redirected = true
    } else if (/^\s/.test(piece)) this.#endWord()
    else this.#expanded(piece)
  }

  #quoted(piece: string): void {
    if (piece === this.#quote.at(-1)) this.#quote = ""
    else if (this.#quote === '"') this.#expanded(piece)
    else this.#add(this.#quote === "$'" && piece.startsWith("\\") ? ansiEscape(piece) : piece)
  }

  #expanded(piece: string): void {
    if (!/^(?:\$.|`)/.test(piece)) return this.#add(piece.length === 2 && piece[0] === "\\" ? piece[1]! : piece)
    const name = /^\$\{?(\w+)\}?$/.exec(piece)?.[1]
    const value = name === undefined ? undefined : (fromEnvironment(name) ?? this.#variables.get(name))
    if (name === undefined) this.#command!.problem ??= SUBSTITUTION
    this.size += value?.length ?? 0
    this.#add(value ?? `${UNSET}${name}${UNSET}`)
  }
}
