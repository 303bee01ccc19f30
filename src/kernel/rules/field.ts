import { visible } from "../model/text.ts"

/** Keys and indexes from the root of an observation. */
export type Path = ReadonlyArray<string | number>

/** One step of a field: a key, an index, any one of either, or (`..`) a key at any depth. */
export type Step = { readonly at: string | number } | { readonly any: "key" | "index" } | { readonly deep: string }

const PLAIN_KEY = /^[A-Za-z_$@#][\w$@#:-]*$/

const quoted = (key: string): string => `['${visible(key.replace(/['\\]/g, "\\$&"))}']`

const spell = (step: string | number): string =>
  typeof step === "number" ? `[${step}]` : PLAIN_KEY.test(step) ? `.${step}` : quoted(step)

const withoutLeadingDot = (field: string): string => field.replace(/^\.(?!\.)/, "")

export const formatField = (path: Path): string => withoutLeadingDot(path.map(spell).join(""))

/** The field with `[*]` for each index. */
export const generalField = (path: Path): string =>
  withoutLeadingDot(path.map((step) => (typeof step === "number" ? "[*]" : spell(step))).join(""))

export const formatSteps = (steps: ReadonlyArray<Step>): string =>
  withoutLeadingDot(
    steps
      .map((step) => {
        if ("at" in step) return spell(step.at)
        if ("any" in step) return step.any === "key" ? ".*" : "[*]"
        return `..${withoutLeadingDot(spell(step.deep))}`
      })
      .join(""),
  )

const STEP = /(\.\.?)?(?:\[(\d+|\*)\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\]|(?<=\.)([^.[\]\s]+))/y
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" }

const unescape = (text: string): string =>
  text.replace(/\\(?:u([0-9a-f]{4})|(.))/gi, (_, code?: string, plain: string = "") =>
    code === undefined ? (ESCAPES[plain] ?? plain) : String.fromCharCode(Number.parseInt(code, 16)),
  )

/** HTTP's header names have no case, so a field names them in lower case. */
const namesHttpHeader = (before: ReadonlyArray<Step>): boolean =>
  /^(?:response|request|calls.*\])\.headers$/.test(formatSteps(before))

/** The steps of a field, or undefined if it is not written as one. */
export const parseField = (field: string): Array<Step> | undefined => {
  const text = /^[.[]/.test(field) ? field : `.${field}`
  const steps: Array<Step> = []
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length;) {
    const match = STEP.exec(text)
    if (match === null) return undefined
    const [, dots, index, single, double, plain] = match
    if (index !== undefined || plain === "*") {
      if (dots === "..") return undefined
      steps.push(index === undefined ? { any: "key" } : index === "*" ? { any: "index" } : { at: Number(index) })
    } else {
      const written = plain ?? unescape(single ?? double!)
      const key = namesHttpHeader(steps) ? written.toLowerCase() : written
      steps.push(dots === ".." ? { deep: key } : { at: key })
    }
  }
  return steps
}
