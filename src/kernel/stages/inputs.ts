import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { percentDecoded } from "../formats/form.ts"
import { declaredScopeOf } from "../judge/declared.ts"
import type { Basis, Policy, SelfCheckClaim } from "../model/basis.ts"
import type { Failure } from "../model/failure.ts"
import type { FixtureSet } from "../model/fixture-set.ts"
import { FixtureStale, ScopeDark, type Unverifiable } from "../model/unverifiable.ts"
import { fixturesOf } from "../replay/segments.ts"
import type { FixtureStore } from "../services/fixture-store.ts"
import { Lab } from "../services/lab.ts"
import type { Unit } from "../settings/unit.ts"

/** By way of the decimal's spelling, so that 99.7 is exactly the 0.997 that 997 of 1000 is. */
const fractionOf = (percent: number): number => Number(`${percent.toFixed(12)}e-2`)

export const policyOf = ({ adapterSettings, settings }: Unit, percent: number = adapterSettings.threshold): Policy => ({
  threshold: fractionOf(percent),
  declaredThreshold: fractionOf(adapterSettings.threshold),
  critical: adapterSettings.critical ?? [],
  ...(adapterSettings.compareHeaders && { headers: adapterSettings.compareHeaders }),
  ...(settings.declaredScope && { declaredScope: declaredScopeOf(settings.declaredScope) }),
})

export const claimOf = (set: FixtureSet, { ruleSet, policy }: Pick<Basis, "ruleSet" | "policy">): SelfCheckClaim => ({
  adapter: set.adapter,
  unit: set.unit,
  fixtureSetHash: set.hash,
  ruleSetHash: ruleSet.hash,
  headers: policy.headers,
})

const DAY_MS = 86_400_000

/** When the set passes the adapter's window, in milliseconds. */
export const staleAt = ({ adapterSettings: { staleAfterDays } }: Unit, set: FixtureSet): number | undefined =>
  staleAfterDays === undefined ? undefined : Date.parse(set.recordedAt) + staleAfterDays * DAY_MS

export const checkFresh = (unit: Unit, set: FixtureSet): Effect.Effect<void, Unverifiable | Failure, Lab> =>
  Effect.gen(function* () {
    const { staleAfterDays, retired } = unit.adapterSettings
    if ((yield* Clock.currentTimeMillis) > (staleAt(unit, set) ?? Infinity)) {
      return yield* new FixtureStale({
        detail: `${set.id} was recorded on ${set.recordedAt.slice(0, 10)}, and the adapter's window is ${staleAfterDays} days.`,
      })
    }
    const version = retired ? set.labVersion : yield* (yield* Lab).version(unit)
    if (version !== set.labVersion) {
      return yield* new FixtureStale({
        detail: `${set.id} was recorded from legacy ${set.labVersion}, which is now ${version}.`,
      })
    }
  })

/** Each job that the unit declares must have a recorded step, and a shadow-tap or a later request must see its work. */
export const checkJobsCaptured = (
  unit: Unit,
  set: FixtureSet,
): Effect.Effect<void, Unverifiable | Failure, FixtureStore> =>
  Effect.gen(function* () {
    const neverRun = new Set(unit.settings.jobs)
    if (neverRun.size === 0) return
    const unseen = new Set(neverRun)
    yield* Stream.runForEach(fixturesOf(set), ({ request: { method, path }, observed }) =>
      Effect.sync(() => {
        if (method === "JOB") {
          const job = percentDecoded(path.slice(1)) ?? ""
          neverRun.delete(job)
          if (observed.effects?.length) unseen.delete(job)
        } else for (const job of unseen) if (!neverRun.has(job)) unseen.delete(job)
      }),
    )
    if (neverRun.size > 0)
      return yield* new ScopeDark({ detail: `${set.id} has no step for the job ${[...neverRun].join(", ")}.` })
    if (unseen.size > 0) {
      return yield* new ScopeDark({
        detail: `In ${set.id}, no shadow-tap and no later request saw the job ${[...unseen].join(", ")} do anything.`,
        remedy: "Give the job work to do, and give both targets `effects` or record requests that read its results.",
      })
    }
  })
