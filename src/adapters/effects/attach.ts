import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import type { TapMessage } from "../../kernel/model/tap.ts"
import { TapUnavailable, type TargetNotAllowed } from "../../kernel/model/unverifiable.ts"
import type { Target } from "../../kernel/services/lab.ts"
import type { Expectation } from "../../kernel/services/observer.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import type { TapSettings } from "../../kernel/settings/effects.ts"
import { type DriverSink, loadDriver } from "./driver.ts"

/** Joining a Kafka group alone takes 3 seconds. */
const ATTACH_EXTRA_MS = 10_000
const CLOSE_MS = 2000

export interface Listener extends Partial<Pick<DriverSink, "message" | "transaction" | "call">> {
  readonly blind?: (error: TapUnavailable) => void
  readonly lost: (error: TapUnavailable) => void
}

/** An attached tap whose every operation is bounded in time, and fails only with TapUnavailable. */
export interface LiveTap {
  /** Calls that overlap share a round trip, but only one that starts after them. */
  readonly flush: () => Promise<void>
  readonly begin: (expectation?: Expectation) => Promise<void>
  readonly publish: (message: TapMessage) => Promise<void>
}

const within = async <A>(ms: number, work: () => A | Promise<A>): Promise<A> => {
  let timer: NodeJS.Timeout | undefined
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer within ${ms} ms`)), ms)
  })
  try {
    return await Promise.race([work(), late])
  } finally {
    clearTimeout(timer)
  }
}

export const tapSettingsOf = (
  { unit, side }: Pick<Target, "unit" | "side">,
  name: string,
): Effect.Effect<TapSettings, InvalidInput> => {
  const taps = unit.adapterSettings[side].effects ?? {}
  return Object.hasOwn(taps, name)
    ? Effect.succeed(taps[name]!)
    : new InvalidInput({
        problem: `The unit ${unit.name} watches ${JSON.stringify(name)}, which adapters.${unit.adapter}.${side}.effects lacks.`,
        next: `Give both sides each tap that a unit watches. ${suggest(name, Object.keys(taps))}`,
      })
}

/** Attaches one of a target's taps until the scope closes. */
export const attachTap = (
  target: Target,
  name: string,
  listener: Listener,
): Effect.Effect<LiveTap, TapUnavailable | TargetNotAllowed | InvalidInput, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const settings = yield* tapSettingsOf(target, name)
    const { driver, server } = yield* loadDriver(target, name, settings)
    const { timeoutMs } = target.unit.adapterSettings[target.side]

    const unavailable = (what: string, cause: unknown): TapUnavailable => {
      // Node gives a refused connection to a name with several addresses a code and no message.
      const why = messageOf(cause) || String((cause as NodeJS.ErrnoException).code)
      const safe = server?.password ? why.replaceAll(server.password, "***") : why
      return new TapUnavailable({ detail: `The ${target.side} tap ${name} ${what}: ${safe}` })
    }
    const bounded = <A>(what: string, ms: number, work: () => A | Promise<A>): Promise<A> =>
      within(ms, work).catch((cause) => Promise.reject(unavailable(what, cause)))

    let open = true
    const closers: Array<() => unknown> = []
    // A server that is gone cannot be told goodbye, and that changes no verdict.
    const close = (closer: () => unknown): Promise<unknown> => within(CLOSE_MS, closer).catch(() => undefined)
    yield* Effect.addFinalizer(() =>
      Effect.promise(async () => {
        open = false
        for (const closer of closers.toReversed()) await close(closer)
      }),
    )

    const sink: DriverSink = {
      message: (message) => listener.message?.(message),
      transaction: (changes) => listener.transaction?.(changes),
      call: (call) => listener.call?.(call),
      blind: (why) => listener.blind?.(unavailable("cannot see all that happened", why)),
      lost: (cause) => void (open && listener.lost(unavailable("dropped", cause))),
      defer: (closer) => void (open ? closers.push(closer) : close(closer)),
    }
    const attached = yield* Effect.tryPromise({
      try: () => within(timeoutMs + ATTACH_EXTRA_MS, () => driver.attach(sink)),
      catch: (cause) => unavailable("could not attach", cause),
    })

    let running: Promise<void> = Promise.resolve()
    let next: Promise<void> | undefined
    return {
      flush: () =>
        (next ??= running.then(() => {
          next = undefined
          return (running = bounded("dropped", timeoutMs, () => attached.flush()))
        })),
      begin: (expectation) => bounded("cannot record", timeoutMs, () => attached.begin?.(expectation)),
      publish: (message) =>
        bounded("could not publish", timeoutMs, () => {
          if (attached.publish === undefined) throw new Error("it is no message broker")
          return attached.publish(message)
        }),
    }
  })
