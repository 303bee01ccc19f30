import { Effect } from "effect"
import type { SetOrigin } from "../../src/kernel/model/fixture-set.ts"
import { address, type AddressedFixture, type Fixture } from "../../src/kernel/model/fixture.ts"
import { FixtureStore } from "../../src/kernel/services/fixture-store.ts"

export const originWith = (more: Partial<SetOrigin> = {}): SetOrigin => ({
  adapter: "shop",
  unit: "items",
  source: "listen",
  labVersion: "lab-1",
  ruleSetVersion: 0,
  maskingRulesHash: "sha256:rules",
  maskKeyId: "key-1",
  ...more,
})

/** A GET of `path` that was answered with `text`. */
export const fixtureAt = (path: string, text = "{}", more: Partial<Fixture> = {}) =>
  address({
    class: "items",
    request: { method: "GET", path, headers: [], body: { kind: "text", text: "" } },
    observed: {
      response: { status: 200, headers: [["content-type", "application/json"]], body: { kind: "text", text } },
    },
    masks: [],
    retention: "non-sensitive",
    ...more,
  })

export const numbered = (count: number, from = 0) =>
  Array.from({ length: count }, (_, n) => fixtureAt(`/items/${from + n}`))

/** Appends each batch and stops short of freezing, as a killed recording does. */
export const leaveIncomplete = (batches: AddressedFixture[][], origin = originWith(), resume = true) =>
  Effect.scoped(
    Effect.flatMap(FixtureStore, (store) => store.begin(origin, resume)).pipe(
      Effect.tap((writer) => Effect.forEach(batches, writer.append)),
    ),
  )

export const freezeSet = (batches: AddressedFixture[][], origin = originWith(), resume = true) =>
  Effect.scoped(
    Effect.gen(function* () {
      const writer = yield* (yield* FixtureStore).begin(origin, resume)
      yield* Effect.forEach(batches, writer.append)
      return yield* writer.freeze
    }),
  )

/** Every entry of the newest set of shop/items, or of the set `id`. */
export const readSet = (id?: string) =>
  Effect.gen(function* () {
    const store = yield* FixtureStore
    const set = yield* store.find("shop", "items", id)
    const segments = yield* Effect.forEach(set.segments, (_, index) => store.read(set, index))
    return segments.flatMap((segment) => segment.entries)
  })
