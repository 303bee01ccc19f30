import { headerOf } from "../../kernel/model/exchange.ts"
import type { RawResponse } from "../../kernel/model/raw.ts"
import {
  after,
  leadOf,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  scanJson,
  sourceOf,
  STEP,
  stringOf,
  type Tape,
} from "../../kernel/value/json-tape.ts"
import { Unusable } from "./draft.ts"

const REFERENCE = /^([\w-]+)\.response\.(body|headers)\.(.+)$/
const PATH_STEP = /\.([^.[\]*]+)|\[(\d+)\]|\[['"]([^'"]*)['"]\]/gy

/** The request whose answer a variable such as `login.response.body.$.token` reads. */
export const requestNamedIn = (variable: string): string | undefined => REFERENCE.exec(variable)?.[1]

const childOf = (tape: Tape, token: number, step: string): number | undefined => {
  const isObject = leadOf(tape, token) === OPEN_OBJECT
  if (!isObject && leadOf(tape, token) !== OPEN_ARRAY) return undefined
  for (let at = token + STEP, index = 0; at < after(tape, token); index++) {
    const value = isObject ? at + STEP : at
    if ((isObject ? stringOf(tape, at) : String(index)) === step) return value
    at = after(tape, value)
  }
  return undefined
}

/** The value at a JSONPath of names and indexes. A number keeps its spelling. */
const valueAt = (json: string, path: string): string | undefined => {
  const rest = path.startsWith("$") ? path.slice(1) : `.${path}`
  const steps = [...rest.matchAll(PATH_STEP)]
  if (steps.map(([whole]) => whole).join("") !== rest)
    throw new Unusable("it reads an answer by a path that is more than names and indexes")
  const tape = scanJson(json)
  if ("problem" in tape) return undefined
  let token: number | undefined = tape.root
  for (const [, name, index, quoted] of steps)
    if (token !== undefined) token = childOf(tape, token, name ?? index ?? quoted!)
  if (token === undefined) return undefined
  return leadOf(tape, token) === QUOTE ? stringOf(tape, token) : sourceOf(tape, token)
}

/** The value of a variable for which `requestNamedIn` gives a name. */
export const fromAnswer = (variable: string, answer: RawResponse | undefined): string => {
  const [, , part, path = ""] = REFERENCE.exec(variable)!
  if (answer === undefined) throw new Unusable("it reads the answer of a request that was not recorded")
  const body = answer.body.toString()
  const value =
    part === "headers" ? headerOf(answer.headers, path.toLowerCase()) : path === "*" ? body : valueAt(body, path)
  if (value === undefined) throw new Unusable("it reads a value that legacy's answer does not have")
  return value
}
