import { refusal, type TrafficFile, wholeText } from "./file.ts"

/** A whole file as JSON. The parser's own message quotes the text, so only its position is passed on. */
export const readJson = async (file: TrafficFile): Promise<unknown> => {
  const text = await wholeText(file)
  try {
    return JSON.parse(text)
  } catch (cause) {
    const position = Number(/ at position (\d+)(?: \(.*\))?$/.exec((cause as Error).message)?.[1])
    let line = 1
    for (let at = text.indexOf("\n"); at >= 0 && at < position; at = text.indexOf("\n", at + 1)) line++
    const where = Number.isNaN(position)
      ? ""
      : position >= text.trimEnd().length
        ? ": it ends early"
        : ` at line ${line}`
    throw refusal(file, `is not valid JSON${where}`, "Export it again, or mend it.")
  }
}

/** The member at a path, if every step of it is there. */
export const memberOf = (value: unknown, ...path: ReadonlyArray<string>): unknown =>
  path.reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value)

export const listOf = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : [])

export const membersOf = (value: unknown): Array<[string, unknown]> =>
  typeof value === "object" && value !== null && !Buffer.isBuffer(value) ? Object.entries(value) : []
