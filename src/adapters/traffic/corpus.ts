import { decisionPath } from "../../kernel/judge/declared.ts"
import type { Header } from "../../kernel/model/exchange.ts"
import { after, leadOf, OPEN_OBJECT, QUOTE, scanJson, sourceOf, STEP, stringOf } from "../../kernel/value/json-tape.ts"
import { type Found, inBatches, type Pass } from "./draft.ts"
import { NOT_UTF8 } from "./entry.ts"
import { eachLine, refusal, type TrafficFile, wholeText } from "./file.ts"
import { notJson } from "./json.ts"
import { repeatFilter } from "./repeats.ts"

const HEADERS: ReadonlyArray<Header> = [["content-type", "application/json"]]

/** An event's id, or what is wrong with the line. A numeric id keeps its spelling. */
export const eventIdIn = (line: string): string | { readonly problem: string } => {
  if (line.includes("\ufffd")) return { problem: NOT_UTF8 }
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

/** Goes through a corpus's texts, each with its number. */
type Texts = <A>(
  read: (text: string, number: number) => A,
) => AsyncIterable<ReadonlyArray<A>> | Iterable<ReadonlyArray<A>>

/** A bad event fails the corpus, because a verdict on fewer events would pass for one on all. */
const eventsOf = (file: TrafficFile, unit: "line" | "item", texts: Texts): Pass => {
  const idAt = (text: string, number: number): string => {
    const id = eventIdIn(text)
    if (typeof id === "string") return id
    throw refusal(
      file,
      `has no event at ${unit} ${number}: ${id.problem}`,
      'JSON lines and arrays are read as a decision corpus: one object with an "id" on each line. docs/traffic-files.md has the other formats.',
    )
  }
  const refuseRepeats = async (suspects: ReadonlySet<string>): Promise<void> => {
    const firsts = new Map<string, number>()
    for await (const batch of texts((text, number) => [idAt(text, number), number] as const)) {
      for (const [id, number] of batch.filter(([id]) => suspects.has(id))) {
        if (firsts.has(id)) {
          throw refusal(
            file,
            `has the same id at ${unit}s ${firsts.get(id)} and ${number}`,
            "Give each event an id of its own.",
          )
        }
        firsts.set(id, number)
      }
    }
  }
  // Keeping every id would grow with the corpus, so only those that may be repeats are kept, and looked for again.
  return async function* () {
    const mayRepeat = repeatFilter(file.size)
    const suspects = new Set<string>()
    yield* texts((text, number): Found => {
      const id = idAt(text, number)
      if (mayRepeat(id)) suspects.add(id)
      return {
        place: `${unit} ${number}`,
        draft: { method: "DECIDE", url: decisionPath(id), headers: HEADERS, body: text },
      }
    })
    if (suspects.size > 0) await refuseRepeats(suspects)
  }
}

export const readCorpus = (file: TrafficFile): Pass => eventsOf(file, "line", (read) => eachLine(file, read))

/** A corpus that was saved as one JSON array. */
export const readCorpusArray = async (file: TrafficFile): Promise<Pass> => {
  const text = await wholeText(file)
  const tape = scanJson(text)
  if ("problem" in tape) throw notJson(file, text, tape)
  const events: Array<string> = []
  for (let item = tape.root + STEP; item < after(tape, tape.root); item = after(tape, item))
    events.push(sourceOf(tape, item))
  return eventsOf(file, "item", (read) => inBatches(events, read))
}
