import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"
import { LRUCache } from "lru-cache"
import { isWrite } from "../../model/exchange.ts"
import type { Failure } from "../../model/failure.ts"
import { NO_BYTES, type RawSideEffect } from "../../model/raw.ts"
import type { TapUnavailable, Unverifiable } from "../../model/unverifiable.ts"
import { inBatches } from "../../replay/batches.ts"
import { neutralizer, rewritten } from "../../replay/origin.ts"
import type { Rewrite } from "../../services/masker.ts"
import type { Watch } from "../../services/observer.ts"
import { type Captured, type Forward, type Listen, Recorder } from "../../services/recorder.ts"
import { NO_CLASS, type Recording } from "./recording.ts"
import { makeTurns } from "./turns.ts"

export interface ListenSource {
  readonly host: string
  readonly port: number
  /** Recording ends, and the set is frozen, when this does. */
  readonly until: Effect.Effect<unknown>
}

const LONGEST_WAIT_MS = 10

/** Records what clients send through the proxy. */
export const recordListening = (
  recording: Recording,
  { host, port, until }: ListenSource,
): Effect.Effect<void, Unverifiable | Failure, Recorder> =>
  Effect.gen(function* () {
    const { driver, sink } = recording
    const { target, watch } = driver
    const neutrals = new LRUCache<string, Rewrite>({
      max: 64,
      memoMethod: (origin) => neutralizer([target.url, origin]),
    })
    const broken = yield* Deferred.make<never, TapUnavailable>()
    const runPromise = Runtime.runPromise(yield* Effect.runtime())
    let seen = 0

    const keep = (captured: Captured, effects?: ReadonlyArray<RawSideEffect>): void => {
      seen++
      if ("skipped" in captured) return recording.skip(`request ${seen}`, captured.skipped)
      const { request, response, origin } = captured
      const className = recording.classOf(request)
      if (className === undefined) return recording.skip(`request ${seen}`, NO_CLASS)
      const neutral = neutrals.memo(origin)
      recording.add(
        className,
        rewritten(request, neutral),
        effects === undefined ? { response } : { response, effects },
        neutral,
      )
    }

    const oneAtATime = yield* Effect.makeSemaphore(1)
    const watched = ({ begin, correlate, settle }: Watch, method: string, forward: Forward): Promise<unknown> =>
      Effect.gen(function* () {
        yield* begin()
        const captured = yield* Effect.promise(() =>
          forward((headers) => correlate({ method, path: "/", headers, body: NO_BYTES }).headers),
        )
        keep(captured, yield* settle)
      }).pipe(
        oneAtATime.withPermits(1),
        Effect.catchAll((error) => Deferred.fail(broken, error)),
        runPromise,
      )

    const captures = inBatches<Captured>(keep, LONGEST_WAIT_MS)
    const keepSoon = (captured: Captured): void =>
      captures.add(captured, "skipped" in captured ? 0 : captured.request.body.length + captured.response.body.length)

    const inTurn = makeTurns()
    const underWay = new Set<Promise<unknown>>()
    const handle: Listen["handle"] = (method, forward) => {
      const capture = (): Promise<void> => (sink.room()?.then(() => forward()) ?? forward()).then(keepSoon)
      const done =
        watch !== undefined
          ? watched(watch, method, forward)
          : target.unit.settings.mutations
            ? inTurn(isWrite({ method }), capture)
            : capture()
      underWay.add(done)
      void done.then(() => underWay.delete(done))
    }

    yield* Effect.gen(function* () {
      const address = yield* (yield* Recorder).listen({ host, port, target, handle })
      yield* Effect.log(`Recording at ${address} until Ctrl-C. Send traffic there.`)
      yield* Effect.raceFirst(until, Deferred.await(broken))
    }).pipe(Effect.scoped)
    yield* Effect.promise(() => Promise.all(underWay))
    captures.flush()
    if (yield* Deferred.isDone(broken)) yield* Deferred.await(broken)
  })
