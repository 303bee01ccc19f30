import { bodyValue } from "../formats/body.ts"
import type { Answered, Pairing } from "../model/answer.ts"
import type { Policy } from "../model/basis.ts"
import { mediaTypeOf, type Observation, type Response } from "../model/exchange.ts"
import type { Rule } from "../model/rule.ts"
import { type CompiledRules, compileRules, type RuleCursor } from "../rules/compiled.ts"
import type { Value } from "../value/value.ts"
import { type Comparison, diff } from "./differ.ts"
import { Ids, type Step } from "./ids.ts"
import { hasSameHead, headerFilter, observationValue, sharingHead } from "./observation.ts"
import { Renaming } from "./renaming.ts"

/** A step, read once for all the answers that it is compared with. */
export interface Reading {
  readonly step: Step
  readonly value: Value
  readonly body: Value
  readonly cursor: RuleCursor
}

export interface Comparer {
  readonly rules: CompiledRules
  readonly read: (step: Step) => Reading
  /** Compares an answer with the step. The ids that it pairs are added to `renaming`. */
  readonly compare: (reading: Reading, answer: Observation, renaming: Renaming) => Comparison
  /** Compares any value with the step's own. */
  readonly compareValue: (reading: Reading, live: Value, renaming: Renaming) => Comparison
}

/** The answer's body, sharing what it can with the recording's. */
const liveBody = ({ step, body: like }: Reading, { headers, body }: Response): Value => {
  const recorded = step.observed.response
  if (headers !== recorded.headers && mediaTypeOf(headers) !== mediaTypeOf(recorded.headers))
    return bodyValue(headers, body)
  const isSame =
    body === recorded.body ||
    (body.kind === "text" && recorded.body.kind === "text" && body.text === recorded.body.text)
  return isSame ? like : bodyValue(headers, body, like)
}

export const makeComparer = (rules: ReadonlyArray<Rule>, policy: Pick<Policy, "headers"> = {}): Comparer => {
  const compiled = compileRules(rules)
  const isCompared = headerFilter(policy.headers)
  const compareValue: Comparer["compareValue"] = ({ step, value, cursor }, live, renaming) =>
    diff(value, live, cursor, new Ids(compiled, renaming, step))
  return {
    rules: compiled,
    compareValue,
    read: (step) => {
      const { request, observed } = step
      const body = bodyValue(observed.response.headers, observed.response.body)
      const cursor = compiled.at(request.method, request.path, observed.response.status)
      return { step, body, cursor, value: observationValue(observed, body, isCompared) }
    },
    compare: (reading, answer, renaming) => {
      const { response } = answer
      const body = liveBody(reading, response)
      const live = hasSameHead(reading.step.observed.response, response, isCompared)
        ? sharingHead(reading.value, answer, body)
        : observationValue(answer, body, isCompared)
      return compareValue(reading, live, renaming)
    },
  }
}

export interface Alone extends Comparison {
  readonly pairings: ReadonlyArray<Pairing>
}

/** Compares a step that stands alone, knowing only the pairings that were carried into its request. */
export const compareAlone = (comparer: Comparer, reading: Reading, answer: Answered): Alone => {
  const renaming = new Renaming(answer.carried)
  const { differences, excluded, noise } = comparer.compare(reading, answer, renaming)
  return { differences, excluded, noise, pairings: renaming.pairings }
}

/** All that a side made up afresh, and that a later request may have to quote. */
export const generatedIn = ({ noise, pairings }: Alone): ReadonlyArray<Pairing> =>
  noise === undefined ? pairings : [...noise, ...pairings]
