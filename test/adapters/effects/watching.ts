import { Effect, Exit, Layer, Logger, Scope } from "effect"
import { expect, onTestFinished } from "vitest"
import { ObserverLive } from "../../../src/adapters/effects/observer.ts"
import type { Side } from "../../../src/kernel/model/exchange.ts"
import type { RawRequest, RawSideEffect } from "../../../src/kernel/model/raw.ts"
import { type Expectation, Observer } from "../../../src/kernel/services/observer.ts"
import { settingsWith, unitOf, workspaceAt } from "../../support/settings.ts"

/** Resolves with the value, or rejects with the typed error itself. */
const run = async <A, E>(effect: Effect.Effect<A, E>) => {
  const result = await Effect.runPromise(Effect.either(effect))
  if (result._tag === "Left") throw result.left
  return result.right
}

/** What is expected may take its time. A test whose effect never comes sets a short `timeoutMs`. */
export const QUICK = { settleMs: 30, drainMs: 60, timeoutMs: 30_000 }

export const request = (method: string, path: string, body = "", headers: RawRequest["headers"] = []): RawRequest => ({
  method,
  path,
  headers,
  body: Buffer.from(body),
})

/** Effects as they would come back from a recording. */
export const expecting = (effects: ReadonlyArray<RawSideEffect> = []): Expectation => ({
  status: 200,
  effects: effects.map(({ body, answer, ...effect }) => ({
    ...effect,
    body: body && { kind: "text", text: body.toString() },
    answer: answer && { ...answer, body: { kind: "text", text: answer.body.toString() } },
  })),
  answers: effects.flatMap(({ answer }) => answer ?? []),
})

/** Effects in a form that is easy to compare. */
export const shown = (effects: ReadonlyArray<RawSideEffect>) =>
  effects.map(({ channel, name, attributes, lane, headers, body }) => ({
    at: `${channel} ${name}`,
    ...JSON.parse(attributes),
    lane,
    headers: headers && Object.fromEntries(headers),
    body: body?.toString(),
  }))

export const bodies = (effects: ReadonlyArray<RawSideEffect>) => effects.map(({ body }) => body?.toString())

export interface Watching {
  side?: Side
  unit?: object
  adapter?: object
  target?: object
  addresses?: Record<string, string>
}

/** The watch for one side of an adapter whose sides both have `effects`, if any, open until the test ends. */
export async function watchOf(
  effects: object | undefined,
  { side = "legacy", unit, adapter, target: more, addresses = {} }: Watching = {},
) {
  const legacy = { url: "http://127.0.0.1:1", effects, ...more }
  const settings = settingsWith({ unit, adapter: { legacy, candidate: { ...legacy, sources: ["*"] }, ...adapter } })
  const target = {
    unit: unitOf(settings),
    side,
    url: legacy.url,
    addresses,
    manifest: {},
    runJob: () => Effect.succeed(0),
  }
  const scope = Effect.runSync(Scope.make())
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(close)
  const logged: string[] = []
  const logger = Logger.make(({ message }) => logged.push(String(message)))
  const watch = await run(
    Effect.flatMap(Observer, (observer) => observer.watch(target)).pipe(
      Scope.extend(scope),
      Effect.provide(Layer.provide(ObserverLive, workspaceAt(process.cwd(), settings))),
      Effect.provide(Logger.replace(Logger.defaultLogger, logger)),
    ),
  )
  return { watch, close, logged }
}

export async function watching(effects: object, options?: Watching) {
  const opened = await watchOf(effects, options)
  const watch = opened.watch!
  return {
    close: opened.close,
    logged: opened.logged,
    correlate: watch.correlate,
    drain: () => run(watch.drain),
    discard: () => run(watch.discard),
    publish: (step: RawRequest) => run(watch.publish(step)),
    /** Replays a step when given its recorded effects, and otherwise records it. */
    async step(work: () => unknown, recorded?: ReadonlyArray<RawSideEffect>) {
      await run(watch.begin(recorded && expecting(recorded)))
      await work()
      return run(watch.settle)
    },
  }
}

export const unavailable = (detail: RegExp) => ({ _tag: "TapUnavailable", detail: expect.stringMatching(detail) })
