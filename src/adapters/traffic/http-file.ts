import { isWrite } from "../../kernel/model/exchange.ts"
import { LIMITS } from "../../kernel/model/limits.ts"
import { Chain } from "./chain.ts"
import type { Found, Pass } from "./draft.ts"
import { entryTooLarge, linesOf, type TrafficFile } from "./file.ts"
import { draftsOf, isComment, requestLineOf, type Written } from "./http-request.ts"
import type { Variables } from "./variables.ts"

const VARIABLE = /^@([^\s=]+)\s*=\s*(.*)$/
const NAME = /^(?:#|\/\/)\s*@name[\s=]+([\w-]+)/
/** A script, a saved answer to compare with, or a file to write the answer to. */
const HANDLER = /^(?:[<>] *\{%|> +\S+\.js$|<> +\S|>>!? +\S+$)/

/** Whether a line carries on the request line before it. */
const goesOn = (before: string, raw: string): boolean =>
  /^\s*[?&]|^\s+(?:\/|HTTP\/\d)/.test(raw) || (/^\s+[^\s:=]+ ?=/.test(raw) && "?&".includes(before.at(-1)!))

interface Open extends Written {
  readonly place: string
  readonly name: string | undefined
  readonly before: ReadonlyArray<string>
  readonly after: Array<string>
  part: "headers" | "body" | "after"
  size: number
  /** Whether the body holds anything but comments so far. */
  hasBody: boolean
}

/** Takes a file's lines one at a time, and adds each finished request to `found`. */
class Reader {
  readonly found: Array<Found> = []
  readonly #file: TrafficFile
  readonly #chain: Chain
  readonly #variables: Map<string, string>
  #open: Open | undefined
  #nextName: string | undefined
  readonly #nextScripts: Array<string> = []
  /** The script that is being read, from its `<` or `>` on. */
  #script: string | undefined

  constructor(file: TrafficFile, variables: ReadonlyMap<string, string>, environment: Variables) {
    this.#file = file
    this.#variables = new Map(variables)
    this.#chain = new Chain(environment)
  }

  close(): void {
    const open = this.#open
    this.#open = this.#script = undefined
    if (open === undefined) return
    const entries = this.#chain.entriesOf({
      place: open.place,
      name: open.name,
      before: open.before,
      after: open.after,
      method: requestLineOf(open.line)?.[0] ?? "GET",
      variables: this.#variables,
      drafts: (variables) => draftsOf(open, variables, this.#file),
    })
    for (const entry of entries) this.found.push(entry)
  }

  take(raw: string, number: number): void {
    const line = raw.trim()
    const open = this.#open
    if (line.startsWith("###")) return this.close()
    if (isComment(line)) this.#nextName = NAME.exec(line)?.[1] ?? this.#nextName
    if (open && (open.size += raw.length + 1) > LIMITS.bodyBytes) throw entryTooLarge(this.#file, open.place)
    if (this.#script !== undefined || HANDLER.test(line)) {
      if (this.#script !== undefined || line.includes("{%")) this.#inScript(line)
      if (open) open.part = "after"
    } else if (open === undefined || open.part === "after") {
      this.#between(line, number)
    } else if (open.part === "headers") {
      this.#inHeaders(open, raw, line, number)
    } else if (!open.hasBody && !isComment(line) && this.#startsAnother(open, line)) {
      this.#between(line, number)
    } else {
      open.hasBody ||= line !== "" && !isComment(line)
      open.body.push(raw)
    }
  }

  #inScript(line: string): void {
    const script = (this.#script = `${this.#script ?? ""}${line}\n`)
    if (!line.endsWith("%}")) return
    const scripts = script.startsWith("<") ? this.#nextScripts : this.#open?.after
    scripts?.push(script.slice(script.indexOf("{%") + 2, -3))
    this.#script = undefined
  }

  /** Where `###` was left out, what follows a request without a body is the next request. */
  #startsAnother(open: Open, line: string): boolean {
    const takesBody = isWrite({ method: requestLineOf(open.line)?.[0] ?? "" })
    return takesBody
      ? /^[A-Z]+ (?:\/|https?:|\{\{)/.test(line) && !open.headers.some((header) => /^content-type/i.test(header))
      : VARIABLE.test(line) || (!line.startsWith("{{") && requestLineOf(line) !== undefined)
  }

  #between(line: string, number: number): void {
    if (line === "" || isComment(line)) return
    this.close()
    const variable = VARIABLE.exec(line)
    if (variable) return void this.#variables.set(variable[1]!, variable[2]!)
    const isCurl = line.startsWith("curl ")
    const part = isCurl ? "body" : "headers"
    this.#open = {
      place: `line ${number}`,
      line,
      headers: [],
      body: [],
      part,
      size: line.length,
      hasBody: isCurl,
      name: this.#nextName,
      before: this.#nextScripts.splice(0),
      after: [],
    }
    this.#nextName = undefined
  }

  #inHeaders(open: Open, raw: string, line: string, number: number): void {
    if (line === "") open.part = "body"
    else if (isComment(line)) return
    else if (open.headers.length === 0 && goesOn(open.line, raw))
      open.line += /^HTTP\/\d/.test(line) ? ` ${line}` : line
    else if (VARIABLE.test(line) || (!line.startsWith("{{") && requestLineOf(line))) this.#between(line, number)
    else open.headers.push(line)
  }
}

/** A variable may be used above the line that defines it, so each starts out with its first value. */
const firstValues = async (file: TrafficFile): Promise<Map<string, string>> => {
  const variables = new Map<string, string>()
  for await (const { lines } of linesOf(file)) {
    for (const line of lines) {
      const [, name, value] = (line.startsWith("@") && VARIABLE.exec(line.trimEnd())) || []
      if (name !== undefined && !variables.has(name)) variables.set(name, value!)
    }
  }
  return variables
}

export const readHttpFile = async (file: TrafficFile, environment: Variables): Promise<Pass> => {
  const variables = await firstValues(file)
  return async function* () {
    const reader = new Reader(file, variables, environment)
    for await (const { first, lines } of linesOf(file)) {
      lines.forEach((line, offset) => reader.take(line, first + offset))
      yield reader.found.splice(0)
    }
    reader.close()
    yield reader.found
  }
}
