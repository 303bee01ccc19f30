import { randomInt, randomUUID } from "node:crypto"
import { LIMITS } from "../../kernel/model/limits.ts"
import { requestNamedIn } from "./answers.ts"
import { percentEncoded, Unusable } from "./draft.ts"

export type Variables = (name: string) => string | undefined

export const environmentName = (name: string): string => `HARNESS_VAR_${name.replace(/\W/g, "_")}`

/** The only part of the environment that a traffic file can read. It wins over the file's own values. */
export const fromEnvironment: Variables = (name) => process.env[environmentName(name)]

export const unset = (name: string): Unusable =>
  new Unusable(
    // What stands between braces may be data, unless it looks like a name.
    /^\$?[A-Za-z_][A-Za-z_.-]{0,30}\d?$/.test(name)
      ? `the variable ${name} has no value (set ${environmentName(name)})`
      : "it uses a variable that has no value",
  )

/** The generated values that REST Client, JetBrains and Postman have in common. */
const generated = (expression: string): string | undefined => {
  const [isInt, min = 0, max = 1000] =
    /^\$random(?:Int|\.integer)(?:[ (]+(-?\d{1,14})[ ,]+(-?\d{1,14})\)?)?$/.exec(expression) ?? []
  if (isInt && Number(min) < Number(max)) return String(randomInt(Number(min), Number(max)))
  if (/^\$(?:guid|uuid|random\.uuid|randomUUID)$/.test(expression)) return randomUUID()
  if (expression === "$timestamp") return String(Math.floor(Date.now() / 1000))
  return /^\$(?:isoTimestamp|datetime iso8601)$/.test(expression) ? new Date().toISOString() : undefined
}

const REFERENCE = /\{\{([^{}\n]{1,200})\}\}/g
const MOST_REFERENCES = 100_000

/** Replaces each `{{name}}`, and those inside its value. `{{%name}}` gives the value percent-encoded. */
export const expand = (template: string, variables: Variables): string => {
  if (!template.includes("{{")) return template
  let references = 0
  let length = 0
  const fill = (text: string, depth: number): string =>
    text.replace(REFERENCE, (_, inner: string) => {
      const name = inner.trim().replace(/^%|^\$(?:processEnv +%?|dotenv +%?|env\.)/, "")
      const value = fromEnvironment(name) ?? variables(name) ?? generated(name)
      if (value === undefined) throw unset(name)
      if (depth > 20 || ++references > MOST_REFERENCES || (length += value.length) > LIMITS.bodyBytes) {
        throw new Unusable("its variables refer to one another without end")
      }
      // An answer's value is legacy's text, never a template.
      const filled = requestNamedIn(name) === undefined ? fill(value, depth + 1) : value
      return inner.trim().startsWith("%") ? percentEncoded(filled) : filled
    })
  return fill(template, 0)
}

/** `expand` for a URL. No request goes to its host, so variables there need no value. */
export const expandUrl = (url: string, variables: Variables): string => {
  if (!url.includes("{{")) return url
  const origin = /^(?:[^/?]*:\/\/)?[^/?]*(?=[/?])/.exec(url)?.[0] ?? ""
  const lenient: Variables = (name) => variables(name) || `$${name}`
  const start = expand(origin, lenient).replace(/^\$[^/]*:\/\//, "")
  return start + expand(url.slice(origin.length), variables)
}
