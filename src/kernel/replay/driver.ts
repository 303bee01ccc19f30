import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { percentDecoded } from "../formats/form.ts"
import type { Unanswered } from "../model/answer.ts"
import type { Header } from "../model/exchange.ts"
import type { Failure } from "../model/failure.ts"
import { NO_BYTES, type RawObservation, type RawRequest, type RawResponse } from "../model/raw.ts"
import { TapUnavailable, targetDown, type Unverifiable } from "../model/unverifiable.ts"
import type { Target, TargetDown } from "../services/lab.ts"
import type { Rewrite } from "../services/masker.ts"
import { type Expectation, Observer, type Watch } from "../services/observer.ts"
import { Replayer, type Send } from "../services/replayer.ts"
import { revealAll } from "../settings/secret.ts"
import { type Breaker, withBreaker } from "./breaker.ts"
import { localizer, neutralizer, rewritten } from "./origin.ts"

/** One side, ready to be driven by record, replay and shrinking alike. Requests name the neutral origin. */
export interface Driver extends Pick<Breaker, "gaveUp"> {
  readonly target: Target
  readonly watch: Watch | undefined
  readonly neutral: Rewrite
  /** The target's configured headers. */
  readonly headers: ReadonlyArray<Header>
  /** An HTTP step, where nothing is watched. */
  readonly send: Send
  /** Any step, with its effects. */
  readonly perform: (
    request: RawRequest,
    expectation?: Expectation,
  ) => Effect.Effect<RawObservation | Unanswered, TapUnavailable>
  readonly reset: Effect.Effect<void, TargetDown | TapUnavailable>
  /** Adds what came after the last step to that step. */
  readonly drainInto: (last: RawObservation) => Effect.Effect<RawObservation, TapUnavailable>
}

export const hasReset = ({ unit, side, reset }: Target): boolean =>
  reset !== undefined || unit.adapterSettings[side].reset !== undefined

export const withHeaders = (request: RawRequest, headers: ReadonlyArray<Header>): RawRequest => {
  if (headers.length === 0) return request
  const isSet = ([name]: Header): boolean => headers.some(([own]) => own.toLowerCase() === name.toLowerCase())
  return { ...request, headers: [...request.headers.filter((header) => !isSet(header)), ...headers] }
}

const withStatus = (status: number): RawResponse => ({ status, headers: [], body: NO_BYTES })

const NO_TAP = new TapUnavailable({ detail: "A PUBLISH step needs a shadow-tap, and the unit watches none." })

export const openDriver = (
  target: Target,
): Effect.Effect<Driver, Unverifiable | Failure, Replayer | Observer | Scope.Scope> =>
  Effect.gen(function* () {
    const settings = target.unit.adapterSettings[target.side]
    const headers = Object.entries(yield* revealAll(settings.headers))
    const local = localizer(target.url)
    const breaker = withBreaker(yield* (yield* Replayer).connect(target), settings)
    const watch = yield* (yield* Observer).watch(target)
    const send: Send = (request) => breaker.send(rewritten(request, local))

    const act = (request: RawRequest): Effect.Effect<RawResponse | Unanswered, TapUnavailable> => {
      if (request.method === "PUBLISH")
        return watch === undefined ? NO_TAP : Effect.as(watch.publish(request), withStatus(202))
      if (request.method !== "JOB") return Effect.promise(() => send(request))
      return Effect.match(target.runJob(percentDecoded(request.path.slice(1)) ?? ""), {
        onSuccess: withStatus,
        onFailure: ({ detail }): Unanswered => ({ failure: "unreachable", detail }),
      })
    }

    const resetByRequest = (line: string): Effect.Effect<void, TargetDown> => {
      const [method, path] = line.split(" ") as [string, string]
      return Effect.flatMap(
        Effect.promise(() => send({ method, path, headers, body: NO_BYTES })),
        (answer): Effect.Effect<void, TargetDown> => {
          const problem =
            "failure" in answer ? answer.detail : answer.status >= 400 ? `It answered ${answer.status}.` : undefined
          return problem === undefined
            ? Effect.void
            : targetDown(target.side, { detail: `The ${target.side}'s reset hook failed. ${problem}` })
        },
      )
    }
    const hook =
      settings.reset !== undefined && "request" in settings.reset
        ? resetByRequest(settings.reset.request)
        : target.reset

    return {
      target,
      watch,
      headers,
      send,
      gaveUp: breaker.gaveUp,
      neutral: neutralizer([target.url]),
      reset: Effect.zipRight(hook ?? Effect.void, watch?.discard ?? Effect.void),
      perform: (request, expectation) =>
        Effect.gen(function* () {
          if (watch !== undefined) yield* watch.begin(expectation)
          const response = yield* act(watch?.correlate(request) ?? request)
          watch?.answered("failure" in response ? undefined : response.status)
          const effects = watch === undefined ? undefined : yield* watch.settle
          return "failure" in response ? response : effects === undefined ? { response } : { response, effects }
        }),
      drainInto: (last) =>
        watch === undefined
          ? Effect.succeed(last)
          : Effect.map(watch.drain, (late) => ({ ...last, effects: [...(last.effects ?? []), ...late] })),
    }
  })
