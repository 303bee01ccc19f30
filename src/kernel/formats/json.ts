import { type Malformed, scanJson, type Tape } from "../value/json-tape.ts"
import { unparseable, Value } from "../value/value.ts"

export const jsonValue = (text: string, tape: Tape | Malformed = scanJson(text)): Value =>
  "problem" in tape ? unparseable(text, tape.problem) : Value.ofTape(tape)

/** One value for each line that is not blank. */
export const ndjsonValue = (text: string): Value => {
  const values: Array<Value> = []
  for (const [at, line] of text.split("\n").entries()) {
    if (line.trim() === "") continue
    const value = jsonValue(line)
    if (value.type === "unparseable") return unparseable(text, `in line ${at + 1}, ${value.traits!.problem}`)
    values.push(value)
  }
  return Value.array(values)
}
