import { decisionPath } from "../../kernel/judge/declared.ts"
import type { Header } from "../../kernel/model/exchange.ts"
import { after, leadOf, OPEN_OBJECT, QUOTE, scanJson, sourceOf, STEP, stringOf } from "../../kernel/value/json-tape.ts"
import type { Pass } from "./draft.ts"
import { eachLine, refusal, type TrafficFile } from "./file.ts"

const HEADERS: ReadonlyArray<Header> = [["content-type", "application/json"]]

/** An event's id, or what is wrong with the line. A numeric id keeps its spelling. */
export const eventIdIn = (line: string): string | { readonly problem: string } => {
  if (line.includes("\ufffd")) return { problem: "it holds bytes that are not UTF-8" }
  const tape = scanJson(line)
  if ("problem" in tape) return tape
  if (leadOf(tape, tape.root) !== OPEN_OBJECT) return { problem: "it is not a JSON object" }
  const ids: Array<string> = []
  for (let key = tape.root + STEP; key < after(tape, tape.root); key = after(tape, key + STEP)) {
    if (stringOf(tape, key) !== "id") continue
    const source = sourceOf(tape, key + STEP)
    // Parsed rather than sliced: a slice would keep its whole chunk of the file alive.
    ids.push(
      leadOf(tape, key + STEP) === QUOTE ? JSON.parse(source) : /^-?\d/.test(source) ? JSON.parse(`"${source}"`) : "",
    )
  }
  const [id = ""] = ids
  return ids.length !== 1 || id === "" || /\p{Cs}/u.test(id) ? { problem: 'it needs one "id", a text or a number' } : id
}

/** A decision corpus. A bad line fails it, because a verdict on fewer events would pass for one on all. */
export const readCorpus =
  (file: TrafficFile): Pass =>
  () => {
    const seen = new Map<string, number>()
    return eachLine(file, (line, number) => {
      const id = eventIdIn(line)
      if (typeof id !== "string") {
        throw refusal(
          file,
          `has no event at line ${number}: ${id.problem}`,
          'Write one JSON object with an "id" on each line.',
        )
      }
      const first = seen.get(id)
      if (first !== undefined) {
        throw refusal(file, `has the same id at lines ${first} and ${number}`, "Give each event an id of its own.")
      }
      seen.set(id, number)
      return {
        place: `line ${number}`,
        draft: { method: "DECIDE", url: decisionPath(id), headers: HEADERS, body: line },
      }
    })
  }
