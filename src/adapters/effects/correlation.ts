import { LRUCache } from "lru-cache"
import { type Header, headerOf } from "../../kernel/model/exchange.ts"
import { sha256 } from "../../kernel/model/hash.ts"
import { NO_BYTES, type RawRequest } from "../../kernel/model/raw.ts"
import type { BusEvent } from "./events.ts"
import { type Slots, slotOf, take } from "./patience.ts"

/** How many steps, and how many events, are remembered. */
const MEMORY = 10_000

/** Stands for a correlation id that names a step: `stepsAgo` already says which. */
const TRACED = "<step>"

const fingerprintOf = ({ tap, name, key, step, body }: BusEvent): string =>
  JSON.stringify([tap, name, key, step, sha256(body ?? NO_BYTES)])

/**
 * Traces events to the steps that caused them. A recording keeps a slow event in the step during which it arrived,
 * marked with how many steps ago its cause was. At replay the event is held for that same step, however fast it comes.
 */
export class Correlation {
  private step = 0
  private readonly names: ReadonlyArray<string>
  private readonly stepOf = new LRUCache<string, number>({ max: MEMORY })
  private readonly given = new LRUCache<string, true>({ max: MEMORY })

  constructor(headerNames: ReadonlyArray<string>) {
    this.names = [...new Set(headerNames.map((name) => name.toLowerCase()))]
  }

  nextStep(): void {
    this.step++
  }

  /** A request keeps an id that it has. */
  tag(request: RawRequest): RawRequest {
    const added: Array<Header> = []
    for (const name of this.names) {
      const own = headerOf(request.headers, name)
      const id = own ?? `parity-step-${this.step}`
      if (own === undefined) added.push([name, id])
      this.stepOf.set(id, this.step)
    }
    return added.length === 0 ? request : { ...request, headers: [...request.headers, ...added] }
  }

  trace(given: ReadonlyArray<Header> = []): Pick<BusEvent, "headers" | "step"> {
    let step: number | undefined
    const headers = given.map(([name, value]): Header => {
      const cause = this.names.includes(name.toLowerCase()) ? this.stepOf.get(value) : undefined
      step ??= cause
      return [name, cause === undefined ? value : TRACED]
    })
    return { headers, step }
  }

  stepsAgo(event: BusEvent): number {
    return this.step - (event.step ?? this.step)
  }

  slotOf(event: BusEvent): string {
    return slotOf("events", event.name, this.stepsAgo(event))
  }

  /** The events that belong in the open step. The others wait for a later step that expects them, or for the drain. */
  due(events: ReadonlyArray<BusEvent>, expected: Slots): Array<BusEvent> {
    const open = new Map(expected)
    return events.filter((event) => {
      const isExpected = take(open, this.slotOf(event))
      if (event.step === undefined) return true
      const fingerprint = fingerprintOf(event)
      if (isExpected) this.given.set(fingerprint, true)
      // An exact repeat is a duplicate, which is best shown beside its original.
      return this.given.has(fingerprint)
    })
  }
}
