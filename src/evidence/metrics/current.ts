import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { FixtureSet } from "../../kernel/model/fixture-set.ts"
import type { Inputs } from "../../kernel/model/promotion.ts"
import { FixtureStore } from "../../kernel/services/fixture-store.ts"
import type { Lab } from "../../kernel/services/lab.ts"
import { NormalizationLedger } from "../../kernel/services/normalization-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { configHashOf, type Unit } from "../../kernel/settings/unit.ts"
import { checkFresh } from "../../kernel/stages/inputs.ts"

export type Checkout = Workspace | FixtureStore | NormalizationLedger | Lab

/** What a verify of a unit would run on now. A hash is null where the input cannot be read. */
export interface Current extends Readonly<Record<keyof Inputs, string | null>> {
  readonly set?: FixtureSet
  /** The set is past the adapter's window, or from another version of legacy. */
  readonly stale: boolean
}

/** The set that a verify would replay, if there is one. */
export const newestSet = (unit: Unit): Effect.Effect<FixtureSet | undefined, Failure, FixtureStore> =>
  Effect.flatMap(FixtureStore, (store) => store.find(unit.adapter, unit.name)).pipe(
    Effect.catchTag("NoFixtures", "FixtureCorrupt", "FixtureErased", () => Effect.succeed(undefined)),
  )

const isStale = (unit: Unit, set: FixtureSet): Effect.Effect<boolean, Failure, Lab> =>
  Effect.matchEffect(checkFresh(unit, set), {
    onSuccess: () => Effect.succeed(false),
    // A lab whose version cannot be told vouches for no set.
    onFailure: (error) => (error._tag === "StorageFailed" ? error : Effect.succeed(true)),
  })

/** By name, for some units of one adapter. It reads manifests and sources, and no fixture. */
export const currentInputs = (units: ReadonlyArray<Unit>): Effect.Effect<Map<string, Current>, Failure, Checkout> =>
  Effect.gen(function* () {
    const [first] = units
    const found = new Map<string, Current>()
    if (first === undefined) return found
    const { hash: ruleSetHash } = yield* (yield* NormalizationLedger).rules(first.adapter)
    const candidateHash = yield* (yield* Workspace)
      .candidateHash(first)
      .pipe(Effect.catchTag("InvalidInput", () => Effect.succeed(null)))
    for (const unit of units) {
      const set = yield* newestSet(unit)
      const hashes = { candidateHash, ruleSetHash, fixtureSetHash: set?.hash ?? null, configHash: configHashOf(unit) }
      found.set(unit.name, { ...hashes, set, stale: set !== undefined && (yield* isStale(unit, set)) })
    }
    return found
  })
