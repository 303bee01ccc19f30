import { type Command, forEachChild, type HereDoc, parse, type SyntaxNode, type Word, type WordPart } from "unbash"
import { LIMITS } from "../../kernel/model/limits.ts"
import { Unusable } from "./draft.ts"
import { fromEnvironment, type Variables } from "./variables.ts"

/** A call of curl, or something that may have been meant as one. */
export type ShellCommand = { readonly line: number } & (
  { readonly args: ReadonlyArray<string>; readonly input: string | undefined } | { readonly problem: string }
)

/** A variable without a value leaves its name in the word, between two of this noncharacter. */
export const UNSET = "\ufdd0"
/** Stands for the `&` of an unquoted query string. A shell would cut the command there, which nobody means. */
const AMPERSAND = "\ufdd1"
/** Makes a comment of a Markdown fence. */
const FENCE = "#\ufdd2"

const CURL = /(?:^|[/\\])curl(?:\.exe)?$/
/** A pasted prompt, and programs that only run the next word. */
const BEFORE_CURL = /^(?:[$%]|sudo|command|exec|timeout|\d+s?)$/

/** Each level of substitution reads its text again. */
const DEEPEST = 8
/** How much is parsed at a time, and how much variables may add to another's value. */
const PIECE = 1 << 20

/** A tree takes up to a hundred times its text's size, so a long list of commands is cut before a call of curl. */
const pieceEnd = (text: string): number => {
  const call = /\n\S*curl /g
  call.lastIndex = PIECE
  return (call.exec(text)?.index ?? text.length - 1) + 1
}

/** Forgives what pasting leaves behind, and keeps every line in its place. */
const tidied = (text: string): string =>
  text
    .replace(/\r\n?/g, "\n")
    .replace(/^```/gm, FENCE)
    .replace(/\\[ \t]+(?=\n[ \t]*-)/g, "\\")
    .replace(/(?<=[^\s&>|])&(?=\w)/g, AMPERSAND)

const restored = (text: string): string => text.replaceAll(AMPERSAND, "&").replaceAll(FENCE, "```")

const linesIn = (text: string, from: number, to: number): number => {
  let count = 0
  for (let at = text.indexOf("\n", from); at >= 0 && at < to; at = text.indexOf("\n", at + 1)) count++
  return count
}

/** Goes through a script from top to bottom. It knows plain variables, follows no branch or loop, and runs nothing. */
class Script {
  readonly #own = new Map<string, string | undefined>()
  readonly #environment: Variables

  constructor(environment: Variables) {
    this.#environment = environment
  }

  /** Gives `found` each command under `node`, those in substitutions too, and undefined for those too deep. */
  visit(node: SyntaxNode, found: (command: Command | undefined) => void, depth = 0): void {
    if (depth > DEEPEST) return found(undefined)
    if (node.type === "For") this.#own.set(node.name.value, undefined)
    forEachChild(node, (child) => this.visit(child, found, depth + Number(node.type === "CommandExpansion")))
    if (node.type !== "Command") return
    found(node)
    const isBare = node.name === undefined
    for (const each of isBare ? node.prefix : node.suffix) {
      if (each.type === "Assignment")
        this.#assign(each.name, each.append || each.value.type !== "Word" ? undefined : each.value)
      else if (each.type === "Word" && node.name?.value === "read") this.#assign(each.value, undefined)
    }
  }

  #assign(name: string, word: Word | undefined): void {
    try {
      const value = word && this.text(word)
      this.#own.set(name, value && value.length > word.text.length + PIECE ? undefined : value)
    } catch (cause) {
      if (!(cause instanceof Unusable)) throw cause
      this.#own.set(name, undefined)
    }
  }

  text({ parts, value }: Pick<Word, "parts" | "value">): string {
    let text = parts === undefined ? value : ""
    for (const part of parts ?? []) {
      if ((text += this.#part(part)).length > LIMITS.bodyBytes) throw new Unusable("it is too large")
    }
    return text
  }

  #variable(name: string): string | undefined {
    return fromEnvironment(name) ?? (this.#own.has(name) ? this.#own.get(name) : this.#environment(name))
  }

  #part(part: WordPart): string {
    if ("value" in part) return part.value
    if (part.type === "DoubleQuoted") return this.text({ parts: part.parts, value: "" })
    if (part.type === "BraceExpansion" || part.type === "ExtendedGlob") return this.text({ ...part, value: part.text })
    const name = /^\$\{?(\w+)\}?$/.exec(part.text)?.[1]
    if (name !== undefined) return this.#variable(name) ?? `${UNSET}${name}${UNSET}`
    if (
      part.type === "ParameterExpansion" &&
      part.operation?.type === "Default" &&
      /[-=]/.test(part.operation.operator)
    )
      return this.#variable(part.parameter) || this.text(part.operation.operand)
    throw new Unusable("it uses a shell substitution, which is never run")
  }

  /** What a here-document or a here-string gives a command to read. */
  input({ redirects }: Command): string | undefined {
    const last = redirects.findLast(({ operator }) => operator.startsWith("<"))
    if (last?.type === "HereString") return last.target && `${this.text(last.target)}\n`
    if (last?.type === "Redirect") throw new Unusable("it reads standard input, or has a < outside quotes")
    return last && this.#document(last)
  }

  #document({ body: { text, parts }, delimiter, operator }: HereDoc): string {
    const value = delimiter?.quoted ? text : text.replace(/\\(?:\n|([\\$`]))/g, "$1")
    return this.text({ parts, value }).replace(/^\t+/gm, (tabs) => (operator === "<<-" ? "" : tabs))
  }
}

/** What a command has to do with curl, if anything. */
const callIn = (command: Command, script: Script, line: number): ShellCommand | undefined => {
  const words = [command.name, ...command.args].filter((word) => word?.type === "Word")
  const at = words.findIndex(({ value }) => !BEFORE_CURL.test(value))
  if (!CURL.test(words[at]?.value ?? "")) {
    const isHandedOn = words.some(({ value }) => /(?:^|\s)curl\s/.test(`${value} `)) && words.length > 1
    return isHandedOn && !/^(?:echo|printf|which|type|-v)$/.test(words[at]!.value)
      ? { line, problem: "it hands curl to another command, which is never run" }
      : undefined
  }
  try {
    const input = script.input(command)
    return {
      line,
      args: words.slice(at + 1).map((word) => restored(script.text(word))),
      input: input && restored(input),
    }
  } catch (cause) {
    if (cause instanceof Unusable) return { line, problem: cause.why }
    throw cause
  }
}

/** The calls of curl in a script, and the lines that are not valid shell. */
export function* curlCommands(source: string, environment: Variables): Generator<ShellCommand> {
  const script = new Script(environment)
  let [text, line, end] = [tidied(source), 1, 0]
  while (text !== "") {
    end ||= pieceEnd(text)
    const { commands, errors = [] } = parse(text.slice(0, end))
    let [offset, reported] = [0, 0]
    const lineAt = (position: number): number => {
      if (position > offset) [line, offset] = [line + linesIn(text, offset, position), position]
      return line
    }
    const invalid = ({ pos }: { pos: number }): ShellCommand => ({
      line: lineAt(pos),
      problem: "it is not valid shell (look at its quotes and brackets)",
    })
    for (const [index, statement] of commands.entries()) {
      const calls: Array<ShellCommand> = []
      const next = commands[index + 1]
      const first = reported
      while ((errors[reported]?.pos ?? Infinity) <= statement.end + (text[statement.end] === "\n" ? 0 : 1)) reported++
      const isCut = next !== undefined && text[next.pos] === "-"
      lineAt(statement.pos)
      if (reported > first) calls.push(invalid(errors[first]!))
      else
        script.visit(statement, (command) => {
          if (command === undefined) return void calls.push({ line, problem: "its substitutions nest too deep" })
          const call = callIn(command, script, lineAt(Math.min(command.pos, statement.end)))
          if (call) calls.push(isCut ? { line: call.line, problem: "it lacks a \\ before its next line" } : call)
        })
      yield* calls
    }
    // The parser stops at what it cannot place, such as a line of prose. The lines after it still count.
    const stop = errors.at(-1)
    const hasStopped = stop !== undefined && stop.pos >= (commands.at(-1)?.end ?? 0)
    if (hasStopped && reported < errors.length) yield invalid(stop)
    const read = hasStopped ? Math.min(text.indexOf("\n", stop.pos) + 1 || end, end) : end
    lineAt(read)
    ;[text, end] = [text.slice(read), end - read]
  }
}
