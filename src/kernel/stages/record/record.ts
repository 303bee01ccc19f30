import * as Effect from "effect/Effect"
import { type Failure, InvalidInput } from "../../model/failure.ts"
import type { FixtureSet, SetOrigin } from "../../model/fixture-set.ts"
import { plural } from "../../model/text.ts"
import { MutationNotEnabled, NoFixtures, type Unverifiable } from "../../model/unverifiable.ts"
import { hasReset, openDriver } from "../../replay/driver.ts"
import type { Services } from "../../services/all.ts"
import { FixtureStore } from "../../services/fixture-store.ts"
import { Lab, type Target } from "../../services/lab.ts"
import { Masker } from "../../services/masker.ts"
import { NormalizationLedger } from "../../services/normalization-ledger.ts"
import { Vault } from "../../services/vault.ts"
import { classesOf, type Unit } from "../../settings/unit.ts"
import { type ListenSource, recordListening } from "./listen.ts"
import { classifierOf, Recording, type Skipped } from "./recording.ts"
import { Sink } from "./sink.ts"
import { recordTraffic, survey, type TrafficSource } from "./traffic.ts"

export interface Recorded {
  readonly set: FixtureSet
  /** How many of its fixtures a killed recording had left. */
  readonly resumed: number
  readonly skipped: ReadonlyArray<Skipped>
}

/** Drops a killed recording that cannot be continued. Its writes are sent again only after a reset hook. */
const dropKilled = (
  origin: SetOrigin,
  legacy: Target,
  writes: boolean,
): Effect.Effect<void, Failure, FixtureStore | Vault> =>
  Effect.gen(function* () {
    const writer = yield* (yield* FixtureStore).begin(origin, true)
    yield* writer.abandon
    yield* (yield* Vault).destroy(writer.recordingId)
    if (writer.resumed > 0 && writes && !hasReset(legacy)) {
      return yield* new InvalidInput({
        problem: `An earlier recording of this file stopped after ${plural(writer.resumed, "request")}, and legacy has no reset hook to undo its writes.`,
        next: "Put legacy back in its first state, then run the command again.",
      })
    }
  }).pipe(Effect.scoped)

/** Records what legacy does into a new fixture set. */
export const record = (
  unit: Unit,
  from: ListenSource | TrafficSource,
): Effect.Effect<Recorded, Unverifiable | Failure, Services> =>
  Effect.gen(function* () {
    const lab = yield* Lab
    const classOf = yield* classifierOf(unit)
    const masking = yield* (yield* Masker).forRecording(unit, classesOf(unit))
    const seen = "entries" in from ? yield* survey(from, classOf) : undefined
    if (seen?.firstWrite !== undefined && !unit.settings.mutations) {
      return yield* new MutationNotEnabled({
        detail: `The file holds a write at ${seen.firstWrite}, so nothing was sent.`,
        remedy:
          'Set `mutations: true` on the unit once both targets are safe to write to. For the reads alone, give it `classes: { reads: ["GET /**"] }`.',
      })
    }
    const origin: SetOrigin = {
      adapter: unit.adapter,
      unit: unit.name,
      source: "entries" in from ? from.source : "listen",
      labVersion: yield* lab.version(unit),
      ruleSetVersion: (yield* (yield* NormalizationLedger).rules(unit.adapter)).version,
      maskingRulesHash: masking.rulesHash,
      maskKeyId: masking.keyId,
    }
    const legacy = yield* lab.acquire(unit, "legacy")
    const writes = seen === undefined ? unit.settings.mutations : seen.firstWrite !== undefined
    if (seen !== undefined && (writes || seen.hasResponses)) yield* dropKilled(origin, legacy, writes)
    const writer = yield* (yield* FixtureStore).begin(origin, true)
    const driver = yield* openDriver(legacy)
    if (writer.resumed > 0) yield* Effect.log(`Continuing an incomplete set of ${plural(writer.resumed, "fixture")}.`)
    else if (writes) yield* driver.reset

    const sink = new Sink(writer, yield* Vault)
    const recording = new Recording(driver, sink, classOf, masking)
    const capture =
      "entries" in from
        ? recordTraffic(recording, masking, from, seen!, writer.resumed)
        : Effect.zipRight(recordListening(recording, from), recording.close)
    yield* Effect.raceFirst(capture, sink.pump).pipe(Effect.onError(() => Effect.ignore(sink.flush)))
    yield* sink.flush
    const set = yield* Effect.catchTag(
      writer.freeze,
      "NoFixtures",
      (error) => nothingRecorded(recording.skipped) ?? error,
    )
    return { set, resumed: writer.resumed, skipped: recording.skipped }
  }).pipe(Effect.scoped, Effect.withSpan("record"))

const nothingRecorded = (skipped: ReadonlyArray<Skipped>): NoFixtures | undefined =>
  skipped[0] &&
  new NoFixtures({
    detail: [
      "Nothing could be recorded.",
      ...skipped.slice(0, 5).map(({ places, why }) => `At ${places[0]}: ${why}`),
    ].join(skipped.length > 1 ? "\n  " : " "),
    remedy: "Mend that, then record again.",
  })
