import * as Effect from "effect/Effect"
import { InvalidInput } from "../../model/failure.ts"
import type { RawObservation, RawRequest } from "../../model/raw.ts"
import type { TapUnavailable } from "../../model/unverifiable.ts"
import type { Driver } from "../../replay/driver.ts"
import { parseScope, type Scope } from "../../rules/scope.ts"
import type { Masking, Rewrite } from "../../services/masker.ts"
import type { Unit } from "../../settings/unit.ts"
import type { Sink } from "./sink.ts"

/** Entries that were left out for one reason. */
export interface Skipped {
  readonly why: string
  readonly count: number
  /** The first few. */
  readonly places: ReadonlyArray<string>
}

const MOST_PLACES = 10
const MOST_REASONS = 50

/** Gives a request's fixture class, or undefined if the unit has none for it. */
export type Classifier = (request: RawRequest) => string | undefined

export const classifierOf = ({ adapter, name, settings }: Unit): Effect.Effect<Classifier, InvalidInput> =>
  Effect.gen(function* () {
    if (settings.classes === undefined) return () => name
    const routes: Array<readonly [string, Scope]> = []
    for (const [className, written] of Object.entries(settings.classes)) {
      for (const route of written) {
        const scope = /\s[1-5][\dx]{2}$/.test(route) ? undefined : parseScope(route)
        if (scope === undefined) {
          return yield* new InvalidInput({
            problem: `adapters.${adapter}.units.${name}.classes.${className} has ${JSON.stringify(route)}, which is no route.`,
            next: 'Write a route, with or without a method, such as "GET /items/:id".',
          })
        }
        routes.push([className, scope])
      }
    }
    return ({ method, path }: RawRequest) => routes.find(([, holds]) => holds(method, path, 0))?.[0]
  })

export const NO_CLASS = "It is in none of the unit's classes."

/** Where a source of traffic puts each step: masked at once, and never kept raw beyond the next one. */
export class Recording {
  private readonly left = new Map<string, { why: string; count: number; places: Array<string> }>()
  /** With shadow-taps the newest step is held back, because effects that come late belong to it. */
  private held: { observed: RawObservation; commit: (observed: RawObservation) => void } | undefined

  constructor(
    readonly driver: Driver,
    readonly sink: Sink,
    readonly classOf: Classifier,
    private readonly masking: Masking,
  ) {}

  /** `request` names the neutral origin already. */
  add(className: string, request: RawRequest, observed: RawObservation, neutral: Rewrite): void {
    const commit = (whole: RawObservation): void =>
      this.sink.add(this.masking.exchange(className, request, whole, neutral))
    if (this.driver.watch === undefined) return commit(observed)
    this.held?.commit(this.held.observed)
    this.held = { observed, commit }
  }

  skip(place: string, reason: string): void {
    const masked = this.masking.text(reason)
    const why = this.left.has(masked) || this.left.size < MOST_REASONS ? masked : "Other reasons."
    const entry = this.left.get(why) ?? { why, count: 0, places: [] }
    this.left.set(why, entry)
    if (entry.count++ < MOST_PLACES) entry.places.push(place)
  }

  get skipped(): ReadonlyArray<Skipped> {
    return [...this.left.values()]
  }

  readonly close: Effect.Effect<void, TapUnavailable> = Effect.suspend(() => {
    const { held } = this
    return held === undefined ? Effect.void : Effect.map(this.driver.drainInto(held.observed), held.commit)
  })
}
