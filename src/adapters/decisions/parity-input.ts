import { DuplicateEventId, InvalidParityInput } from "./errors.ts"
import type { DecisionResult } from "./result.ts"

export interface DecisionEvent {
  readonly id: string | number
}

export interface ParityInput<Event extends DecisionEvent, Result = DecisionResult> {
  readonly oldRules: (event: Event) => Result
  readonly newRules: (event: Event) => Result
  readonly corpus: Iterable<Event>
  /** The events that may flip between admitted and rejected: exact ids, or expressions that match them. */
  readonly declaredScope?: ReadonlyArray<string | RegExp>
}

const demand = (holds: boolean, problem: string): void => {
  if (!holds) throw new InvalidParityInput({ problem })
}

/** The corpus, once all of the input is found sound. No side has been called by then. */
export const checkedCorpus = <Event extends DecisionEvent>(
  input: ParityInput<Event, unknown>,
): ReadonlyArray<Event> => {
  demand(typeof input === "object" && input !== null, "runParity takes { oldRules, newRules, corpus, declaredScope }.")
  const { oldRules, newRules, corpus, declaredScope = [] } = input
  demand(typeof oldRules === "function", "oldRules must be a function of one event.")
  demand(typeof newRules === "function", "newRules must be a function of one event.")
  demand(
    typeof corpus === "object" && typeof corpus?.[Symbol.iterator] === "function",
    "corpus must be a list of events.",
  )
  demand(
    Array.isArray(declaredScope) &&
      [...declaredScope].every((entry) => typeof entry === "string" || entry instanceof RegExp),
    "declaredScope must be a list of ids, as text, and regular expressions.",
  )
  const events = [...corpus]
  const seen = new Map<string, number>()
  for (let index = 0; index < events.length; index++) {
    const id = events[index]?.id
    if (typeof id === "string" ? id === "" : !Number.isFinite(id)) {
      throw new InvalidParityInput({ problem: `corpus[${index}] must be an object with an id, a text or a number.` })
    }
    const first = seen.get(String(id))
    if (first !== undefined) throw new DuplicateEventId({ id: String(id), indexes: [first, index] })
    seen.set(String(id), index)
  }
  return events
}
