import type { Body } from "../../../kernel/model/exchange.ts"
import type { RawResponse } from "../../../kernel/model/raw.ts"
import { holdsToken } from "../../../kernel/model/token.ts"
import type { Expectation } from "../../../kernel/services/observer.ts"

export interface CallLine {
  readonly method: string
  readonly path: string
  readonly query?: Readonly<Record<string, string | ReadonlyArray<string>>>
}

export interface RecordedCall extends CallLine {
  readonly body: Body | undefined
  readonly answer: RawResponse
}

/** The query is compared by parameter, so that its order does not count and masking sees each name. */
export const callLineOf = (method: string, url: string): CallLine => {
  const mark = url.indexOf("?")
  if (mark < 0) return { method, path: url }
  const parameters = new URLSearchParams(url.slice(mark))
  parameters.sort()
  const entries = [...new Set(parameters.keys())].map((name) => {
    const values = parameters.getAll(name)
    return [name, values.length === 1 ? values[0]! : values] as const
  })
  return { method, path: url.slice(0, mark), query: entries.length === 0 ? undefined : Object.fromEntries(entries) }
}

export const recordedCalls = (upstream: string, { effects, answers }: Expectation): Array<RecordedCall> =>
  effects
    .filter(({ answer }) => answer !== undefined)
    .flatMap(({ channel, name, attributes, body }, index) =>
      channel === "calls" && name === upstream && index < answers.length
        ? { ...(JSON.parse(attributes) as CallLine), body, answer: answers[index]! }
        : [],
    )

/** A segment that another run may spell differently: masked, long, or with a digit and no API version. */
const isVariable = (segment: string): boolean =>
  holdsToken(segment) || segment.length >= 16 || (/\d/.test(segment) && !/^v\d+$/.test(segment))

const hasShape = (recorded: string, live: string): boolean => {
  const segments = live.split("/")
  const pattern = recorded.split("/")
  return pattern.length === segments.length && pattern.every((part, at) => part === segments[at] || isVariable(part))
}

/**
 * Takes the recorded call that is most like a live one, and the earliest among equals. A loose match excuses nothing:
 * the calls are compared afterwards, and answering lets the step go on to show all that differs.
 */
export const takeAnswer = (unused: Array<RecordedCall>, live: CallLine, body: Buffer): RawResponse | undefined => {
  const likeness = (call: RecordedCall): number =>
    call.method !== live.method || !hasShape(call.path, live.path)
      ? 0
      : 1 +
        (call.path === live.path ? 4 : 0) +
        (JSON.stringify(call.query) === JSON.stringify(live.query) ? 2 : 0) +
        (call.body?.kind === "text" && call.body.text === body.toString() ? 1 : 0)
  const scores = unused.map(likeness)
  const best = scores.reduce((a, b) => Math.max(a, b), 0)
  return best === 0 ? undefined : unused.splice(scores.indexOf(best), 1)[0]!.answer
}
