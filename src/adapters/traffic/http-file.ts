import { isWrite } from "../../kernel/model/exchange.ts"
import { LIMITS } from "../../kernel/model/limits.ts"
import type { Found, Pass } from "./draft.ts"
import { entryTooLarge, linesOf, type TrafficFile } from "./file.ts"
import { Chain } from "./http-chain.ts"
import { isComment, requestLineOf, type Written } from "./http-request.ts"

const VARIABLE = /^@([^\s=]+)\s*=\s*(.*)$/
const NAME = /^(?:#|\/\/)\s*@name[\s=]+([\w-]+)/
/** A script, a saved answer to compare with, or a file to write the answer to. */
const HANDLER = /^(?:[<>] *\{%|> +\S+\.js$|<> +\S|>>!? +\S+$)/

interface Open extends Written {
  readonly place: string
  readonly name: string | undefined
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
  #open: Open | undefined
  #nextName: string | undefined
  #inScript = false

  constructor(file: TrafficFile, variables: ReadonlyMap<string, string>) {
    this.#file = file
    this.#chain = new Chain(file, variables)
  }

  close(): void {
    const open = this.#open
    for (const entry of open ? this.#chain.entriesOf(open.place, open, open.name) : []) this.found.push(entry)
    this.#open = undefined
    this.#inScript = false
  }

  take(raw: string, number: number): void {
    const line = raw.trim()
    const open = this.#open
    if (line.startsWith("###")) return this.close()
    if (isComment(line)) this.#nextName = NAME.exec(line)?.[1] ?? this.#nextName
    if (open && (open.size += raw.length + 1) > LIMITS.bodyBytes) throw entryTooLarge(this.#file, open.place)
    if (this.#inScript || HANDLER.test(line)) {
      this.#inScript = (this.#inScript || line.includes("{%")) && !line.endsWith("%}")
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
    if (variable) return void this.#chain.variables.set(variable[1]!, variable[2]!)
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
    }
    this.#nextName = undefined
  }

  #inHeaders(open: Open, raw: string, line: string, number: number): void {
    if (line === "") open.part = "body"
    else if (isComment(line)) return
    else if (open.headers.length === 0 && /^\s*[?&]|^\s+\//.test(raw)) open.line += line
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

export const readHttpFile = async (file: TrafficFile): Promise<Pass> => {
  const variables = await firstValues(file)
  return async function* () {
    const reader = new Reader(file, variables)
    for await (const { first, lines } of linesOf(file)) {
      lines.forEach((line, offset) => reader.take(line, first + offset))
      yield reader.found.splice(0)
    }
    reader.close()
    yield reader.found
  }
}
