import { bucketOf, declaredScopeOf, type Effects, inScope, isFlip } from "../../kernel/judge/declared.ts"
import { type Hash, sha256 } from "../../kernel/model/hash.ts"
import { type RuleSide, SideFailed } from "./errors.ts"
import { copyEvent } from "./event-copy.ts"
import { jsonCopy } from "./json-copy.ts"
import { checkedCorpus, type DecisionEvent, type ParityInput } from "./parity-input.ts"
import { type EventDetail, type ParityReport, reportOf } from "./parity-report.ts"
import { type DecisionResult, effectsOf } from "./result.ts"

interface Decided {
  readonly result: DecisionResult
  readonly effects: Effects
}

const REJECTED = sha256("null")
const hashOf = (effects: Effects): Hash => (effects === null ? REJECTED : sha256(effects))

/** Takes its copy at once, before the other side runs and could change an object that the two share. */
const decided = (side: RuleSide, id: string, returned: unknown): Decided => {
  try {
    if (returned instanceof Promise) {
      returned.catch(() => {})
      throw new TypeError("it is a promise, so use runParityAsync")
    }
    const result = jsonCopy(returned)
    return { result: result as DecisionResult, effects: effectsOf(result) }
  } catch (cause) {
    throw new SideFailed({ side, id, reason: "malformed", cause })
  }
}

const detailOf = (id: string, old: Decided, next: Decided, covers: (id: string) => boolean): EventDetail => {
  const bucket = bucketOf(old.effects, next.effects)
  const oldEffectHash = hashOf(old.effects)
  return Object.freeze({
    id,
    bucket,
    declared: isFlip(bucket) && covers(id),
    oldResult: old.result,
    newResult: next.result,
    oldEffectHash,
    newEffectHash: bucket === "sameEffects" ? oldEffectHash : hashOf(next.effects),
  })
}

/**
 * Runs every event through the old and the new logic, each on a copy of its own.
 * @throws InvalidParityInput, DuplicateEventId or SideFailed
 */
export const runParity = <Event extends DecisionEvent>(input: ParityInput<Event>): ParityReport => {
  const events = checkedCorpus(input)
  const covers = inScope(declaredScopeOf(input.declaredScope))
  const ask = (side: RuleSide, id: string, event: Event): Decided => {
    let returned: unknown
    try {
      returned = input[side](copyEvent(event))
    } catch (cause) {
      throw new SideFailed({ side, id, reason: "threw", cause })
    }
    return decided(side, id, returned)
  }
  return reportOf(
    events.map((event) => {
      const id = String(event.id)
      return detailOf(id, ask("oldRules", id, event), ask("newRules", id, event), covers)
    }),
  )
}

/** `runParity` for logic that gives promises. It asks one side about one event at a time. */
export const runParityAsync = async <Event extends DecisionEvent>(
  input: ParityInput<Event, DecisionResult | PromiseLike<DecisionResult>>,
): Promise<ParityReport> => {
  const events = checkedCorpus(input)
  const covers = inScope(declaredScopeOf(input.declaredScope))
  const ask = (side: RuleSide, id: string, event: Event): Promise<Decided> =>
    new Promise((resolve) => resolve(input[side](copyEvent(event)))).then(
      (returned) => decided(side, id, returned),
      (cause) => Promise.reject(new SideFailed({ side, id, reason: "threw", cause })),
    )
  const details: Array<EventDetail> = []
  for (const event of events) {
    const id = String(event.id)
    details.push(detailOf(id, await ask("oldRules", id, event), await ask("newRules", id, event), covers))
  }
  return reportOf(details)
}
