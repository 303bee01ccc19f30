import { type Malformed, scanJson } from "../../kernel/value/json-tape.ts"
import { refusal, type TrafficFile, wholeText } from "./file.ts"

/** The number of the line in which an offset lies. */
const lineAt = (text: string, offset: number): number => {
  let line = 1
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++
  return line
}

export const notJson = (file: TrafficFile, text: string, { problem }: Malformed): Error =>
  refusal(
    file,
    `is not valid JSON: ${problem.replace("the JSON", "it").replace(/character (\d+)/, (_, at) => `line ${lineAt(text, at - 1)}`)}`,
    "Export it again, or mend it. JSON allows no comments and no trailing commas.",
  )

export const readJson = async (file: TrafficFile): Promise<unknown> => {
  const text = await wholeText(file)
  try {
    return JSON.parse(text)
  } catch {
    // That error quotes the text, and often has no position.
    throw notJson(file, text, scanJson(text) as Malformed)
  }
}

/** The member at a path, if every step of it is there. */
export const memberOf = (value: unknown, ...path: ReadonlyArray<string>): unknown =>
  path.reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value)

export const listOf = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : [])

export const membersOf = (value: unknown): Array<[string, unknown]> =>
  typeof value === "object" && value !== null && !Buffer.isBuffer(value) ? Object.entries(value) : []

/** The text, number or boolean at a path, as text. Anything else gives the empty text. */
export const textAt = (value: unknown, ...path: ReadonlyArray<string>): string => {
  const member = memberOf(value, ...path)
  return member === undefined || typeof member === "object" ? "" : String(member)
}
