import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { RetentionClass } from "../../kernel/model/fixture.ts"
import { stricter } from "../fixtures/tally.ts"
import { eachSegment, fixturesOf } from "./contents.ts"
import type { Holding } from "./inventory.ts"

export interface Measure {
  readonly count: number
  readonly retention: RetentionClass
}

/** From the manifest. A recording has none yet and a corrupt set none to trust, so their segments are counted. */
export const measure = (holding: Holding): Effect.Effect<Measure, Failure> =>
  Effect.gen(function* () {
    const { about, checked } = holding
    if (checked && about.count !== undefined) return { count: about.count, retention: about.retention! }
    let count = 0
    let retention: RetentionClass = "non-sensitive"
    yield* eachSegment(holding, ({ entries = [] }) =>
      Effect.sync(() => {
        count += entries.length
        for (const fixture of fixturesOf(entries)) retention = stricter(retention, fixture.retention)
      }),
    )
    return { count, retention }
  })
