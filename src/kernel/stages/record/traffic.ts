import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Unanswered } from "../../model/answer.ts"
import { isWrite } from "../../model/exchange.ts"
import type { Failure } from "../../model/failure.ts"
import type { RawObservation, RawRequest } from "../../model/raw.ts"
import type { TrafficEntry } from "../../model/traffic.ts"
import { LabBootFailed, type Unverifiable } from "../../model/unverifiable.ts"
import { concurrently } from "../../replay/concurrently.ts"
import { withHeaders } from "../../replay/driver.ts"
import { rewritten } from "../../replay/origin.ts"
import type { Masking } from "../../services/masker.ts"
import { Client } from "./client.ts"
import { type Classifier, NO_CLASS, type Recording } from "./recording.ts"

export interface TrafficSource {
  /** Names the traffic, so that only the same file continues a killed recording. */
  readonly source: string
  /** It is read twice: once whole before anything is sent. */
  readonly entries: Stream.Stream<TrafficEntry, Failure>
}

type Usable = Extract<TrafficEntry, { request: unknown }>

export interface Survey {
  readonly requests: number
  /** Whether later requests may depend on earlier answers. */
  readonly hasResponses: boolean
  /** The place of the first write. */
  readonly firstWrite: string | undefined
}

export const survey = ({ entries }: TrafficSource, classOf: Classifier): Effect.Effect<Survey, Failure> =>
  Stream.runFold(entries, { requests: 0, hasResponses: false, firstWrite: undefined } as Survey, (seen, entry) =>
    "skipped" in entry || classOf(entry.request) === undefined
      ? seen
      : {
          requests: seen.requests + 1,
          hasResponses: seen.hasResponses || entry.response !== undefined || entry.completed !== undefined,
          firstWrite: seen.firstWrite ?? (isWrite(entry.request) ? entry.place : undefined),
        },
  )

/** A file of more reads than this, with no responses, is taken for a log of many clients rather than one client's visit. */
const LONGEST_VISIT = 1000
const BATCH = 500

/** Sends a traffic file's requests to legacy, leaving out the first `done`, and records them in the file's order. */
export const recordTraffic = (
  recording: Recording,
  masking: Masking,
  { entries }: TrafficSource,
  seen: Survey,
  done: number,
): Effect.Effect<void, Unverifiable | Failure> =>
  Effect.gen(function* () {
    const { driver, sink, classOf } = recording
    const client = new Client((request, response) => masking.exchange("", request, { response }, driver.neutral))
    let lastFailure: Unanswered | undefined
    let fatal: Unanswered | undefined

    const keep = ({ place }: Usable, request: RawRequest, observed: RawObservation | Unanswered): void => {
      if (fatal !== undefined) return
      if ("response" in observed)
        return recording.add(classOf(request) ?? driver.target.unit.name, request, observed, driver.neutral)
      recording.skip(place, (lastFailure = observed).detail)
      // After a lost write, legacy is in a state that no replay can reach. A lost decision would shrink the corpus.
      if (isWrite(request) || request.method === "DECIDE") fatal = observed
      fatal ??= driver.gaveUp()
    }
    const outgoing = (request: RawRequest): RawRequest =>
      withHeaders(rewritten(request, driver.neutral), driver.headers)
    const giveUp = ({ detail }: Unanswered): LabBootFailed => new LabBootFailed({ detail: masking.text(detail) })

    const inOrder = (batch: ReadonlyArray<Usable>): Effect.Effect<unknown, Unverifiable> =>
      Effect.forEach(batch, (entry) =>
        Effect.gen(function* () {
          if (fatal !== undefined) return
          const ready = entry.completed?.() ?? entry
          if ("skipped" in ready) return recording.skip(ready.place, ready.skipped)
          const request = outgoing(client.prepare(ready.request))
          const observed = yield* driver.perform(request)
          if ("response" in observed) {
            entry.answered?.(observed.response)
            yield* Effect.promise(() => client.learn(request, observed.response, entry.response))
          }
          keep(entry, request, observed)
          yield* Effect.promise(async () => sink.room())
        }),
      )

    const atOnce = (batch: ReadonlyArray<Usable>): Effect.Effect<void> =>
      Effect.promise(async () => {
        const kept: Array<Promise<void>> = []
        const record = async (at: number): Promise<void> => {
          const request = outgoing(batch[at]!.request)
          const response = await driver.send(request)
          await kept[at - 1]
          if (!("failure" in response)) batch[at]!.answered?.(response)
          keep(batch[at]!, request, "failure" in response ? response : { response })
          await sink.room()
        }
        await concurrently(
          batch.length,
          driver.target.unit.adapterSettings.legacy.concurrency,
          (at) => (kept[at] = record(at)),
        )
      })

    const isUsable = (entry: TrafficEntry): entry is Usable => {
      const why = "skipped" in entry ? entry.skipped : classOf(entry.request) === undefined ? NO_CLASS : undefined
      if (why !== undefined) recording.skip(entry.place, why)
      return why === undefined
    }
    const isLog =
      seen.requests > LONGEST_VISIT && !seen.hasResponses && seen.firstWrite === undefined && driver.watch === undefined
    yield* entries.pipe(
      Stream.filter(isUsable),
      Stream.drop(done),
      Stream.grouped(BATCH),
      Stream.runForEach((batch) =>
        Effect.andThen((isLog ? atOnce : inOrder)(Chunk.toReadonlyArray(batch)), () =>
          fatal === undefined ? Effect.void : giveUp(fatal),
        ),
      ),
    )
    yield* recording.close
    if (sink.count + done === 0 && lastFailure !== undefined) return yield* giveUp(lastFailure)
  })
