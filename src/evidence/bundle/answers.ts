import { isDeepStrictEqual } from "node:util"
import {
  type Answer,
  type Answered,
  isAnswered,
  type SegmentAnswers,
  type Unanswered,
} from "../../kernel/model/answer.ts"
import { type Body, type Header, NO_BODY, type Response, type Side } from "../../kernel/model/exchange.ts"
import type { Segment } from "../../kernel/model/fixture-set.ts"
import { isTombstone } from "../../kernel/model/fixture.ts"
import { alignJson } from "../../kernel/value/json-align.ts"
import { endOf, startOf, tapeOf } from "../../kernel/value/json-tape.ts"
import { BUNDLE_VERSION } from "./layout.ts"

// A segment's answers as lines of JSON: a preamble, then for each fixture how each side's answer differs from the
// recording. A changed value is stored whole, so that a search for a token finds it.

const AS_RECORDED = 0
const AS_PREVIOUS = 1

/** What is left out is as recorded. `effects`, `carried` and `checks` are stored whole. */
interface Delta extends Omit<Answered, "response"> {
  status?: number
  /** A number stands for the header in the same position of the recording, or of the side's previous answer. */
  headers?: Array<Header | typeof AS_RECORDED | typeof AS_PREVIOUS>
  /** JSON scalars that replace the recorded text from `start` to `end`. */
  splices?: Array<readonly [start: number, end: number, scalar: string]>
  body?: Body
}

type Stored = Delta | Unanswered

export interface Preamble {
  readonly version: number
  readonly sides: ReadonlyArray<Side>
  readonly reached: boolean
}

const NOTHING: Response = { status: 0, headers: [], body: NO_BODY }

const recordedIn = (entry: Segment["entries"][number]): Response =>
  isTombstone(entry) ? NOTHING : entry.observed.response

const isSameHeader = (a: Header, b: Header | undefined): boolean => b !== undefined && a[1] === b[1] && a[0] === b[0]

const headersDelta = (live: Response["headers"], recorded: Response, previous: Response): Delta["headers"] => {
  let same = live.length === recorded.headers.length
  const delta = live.map((header, at) => {
    if (isSameHeader(header, recorded.headers[at])) return AS_RECORDED
    same = false
    return isSameHeader(header, previous.headers[at]) ? AS_PREVIOUS : header
  })
  return same ? undefined : delta
}

const isSameBody = (a: Body, b: Body): boolean =>
  a === b || (a.kind === "text" && b.kind === "text" ? a.text === b.text : isDeepStrictEqual(a, b))

const splicesOf = (recorded: Body, live: Body): Delta["splices"] => {
  if (recorded.kind !== "text" || live.kind !== "text") return undefined
  const tape = tapeOf(recorded)
  if ("problem" in tape) return undefined
  return alignJson(tape, live.text)?.map(({ token, start, end }) => [
    startOf(tape, token),
    endOf(tape, token),
    live.text.slice(start, end),
  ])
}

const deltaOf = ({ response, effects, carried, checks }: Answered, recorded: Response, previous: Response): Delta => {
  const isSame = isSameBody(response.body, recorded.body)
  const splices = isSame ? undefined : splicesOf(recorded.body, response.body)
  return {
    status: response.status === recorded.status ? undefined : response.status,
    headers: headersDelta(response.headers, recorded, previous),
    splices,
    body: isSame || splices !== undefined ? undefined : response.body,
    effects,
    carried,
    checks,
  }
}

const spliced = (body: Body, splices: Delta["splices"]): Body => {
  if (splices === undefined || body.kind !== "text") return body
  const pieces: Array<string> = []
  let at = 0
  for (const [start, end, scalar] of splices) {
    pieces.push(body.text.slice(at, start), scalar)
    at = end
  }
  pieces.push(body.text.slice(at))
  return { kind: "text", text: pieces.join("") }
}

const answerOf = (delta: Delta, recorded: Response, previous: Response): Answered => {
  const headers = delta.headers?.map((header, at) =>
    typeof header === "number" ? (header === AS_RECORDED ? recorded : previous).headers[at]! : header,
  )
  return {
    response: {
      status: delta.status ?? recorded.status,
      headers: headers ?? recorded.headers,
      body: delta.body ?? spliced(recorded.body, delta.splices),
    },
    ...(delta.effects && { effects: delta.effects }),
    ...(delta.carried && { carried: delta.carried }),
    ...(delta.checks && { checks: delta.checks }),
  }
}

const isUnreachable = (answer: Answer): boolean => !isAnswered(answer) && answer.failure === "unreachable"

/** Whether both targets were up throughout. Only such a segment is worth continuing from. */
export const isReached = ({ legacy, candidate }: SegmentAnswers): boolean =>
  !legacy?.some(isUnreachable) && !candidate?.some(isUnreachable)

export const encodeAnswers = (entries: Segment["entries"], answers: SegmentAnswers): Array<string> => {
  const sides = (["legacy", "candidate"] as const).filter((side) => answers[side] !== undefined)
  const columns = sides.map((side) => answers[side]!)
  const previous = sides.map(() => NOTHING)
  const lines = entries.map((entry, at) => {
    const stored = columns.map((column, side): Stored => {
      const answer = column[at]!
      if (!isAnswered(answer)) return answer
      const delta = deltaOf(answer, recordedIn(entry), previous[side]!)
      previous[side] = answer.response
      return delta
    })
    return JSON.stringify(stored)
  })
  const reached = isReached(answers)
  return [JSON.stringify({ version: BUNDLE_VERSION, sides, reached } satisfies Preamble), ...lines]
}

export const preambleOf = (lines: ReadonlyArray<string>): Preamble => JSON.parse(lines[0]!) as Preamble

/** Throws unless `lines` are the answers to as many entries. */
export const decodeAnswers = (entries: Segment["entries"], lines: ReadonlyArray<string>): SegmentAnswers => {
  if (lines.length !== entries.length + 1)
    throw new Error(`it answers ${lines.length - 1} of ${entries.length} fixtures`)
  const rows = lines.slice(1).map((line) => JSON.parse(line) as ReadonlyArray<Stored>)
  const column = (side: number): Array<Answer> => {
    let previous = NOTHING
    return rows.map((row, at) => {
      const stored = row[side]!
      if ("failure" in stored) return stored
      const answer = answerOf(stored, recordedIn(entries[at]!), previous)
      previous = answer.response
      return answer
    })
  }
  return Object.fromEntries(preambleOf(lines).sides.map((side, at) => [side, column(at)]))
}
