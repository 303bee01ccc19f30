import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"
import type * as Scope from "effect/Scope"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import { TapUnavailable, type TargetNotAllowed } from "../../kernel/model/unverifiable.ts"
import type { Target } from "../../kernel/services/lab.ts"
import type { Watch } from "../../kernel/services/observer.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import type { TapSettings } from "../../kernel/settings/effects.ts"
import { tapNamesOf } from "../../kernel/settings/taps.ts"
import { attachTap, tapSettingsOf } from "./attach.ts"
import { placeOf } from "./driver.ts"
import { publicationOf } from "./events.ts"
import { outboxOf } from "./rows.ts"
import { refuseSharedDestination } from "./shared-broker.ts"
import { Steps } from "./steps.ts"

const run = <A>(work: (signal: AbortSignal) => Promise<A>): Effect.Effect<A, TapUnavailable> =>
  Effect.async((resume, signal) => {
    work(signal).then(
      (value) => resume(Effect.succeed(value)),
      (cause) => resume(cause instanceof TapUnavailable ? Effect.fail(cause) : Effect.die(cause)),
    )
  })

const watchedBy = (target: Target): Effect.Effect<ReadonlyMap<string, TapSettings>, InvalidInput> =>
  Effect.gen(function* () {
    const watched = new Map<string, TapSettings>()
    const names = tapNamesOf(target.unit)
    for (const name of names) {
      yield* tapSettingsOf({ unit: target.unit, side: target.side === "legacy" ? "candidate" : "legacy" }, name)
      const settings = yield* tapSettingsOf(target, name)
      watched.set(name, settings)
      const known = Object.keys(target.unit.adapterSettings[target.side].effects!)
      const stray = outboxOf(settings)?.publishedOn.find((tap) => !known.includes(tap))
      if (stray !== undefined) {
        return yield* new InvalidInput({
          problem: `${placeOf(target, name)}.outbox.publishedOn holds ${JSON.stringify(stray)}, which is no tap.`,
          next: suggest(stray, known),
        })
      }
    }
    return watched
  })

/** Attaches every tap that the target's unit watches. */
export const openWatch = (
  target: Target,
): Effect.Effect<Watch, TapUnavailable | TargetNotAllowed | InvalidInput, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const watched = yield* watchedBy(target)
    const runtime = yield* Effect.runtime<Workspace>()
    const advised = new Set<string>()
    const steps = new Steps(watched, (advice) => {
      if (!advised.has(advice)) Runtime.runSync(runtime, Effect.log(`Watching the ${target.side}: ${advice}`))
      advised.add(advice)
    })
    yield* Effect.forEach(
      watched.keys(),
      (name) => Effect.map(attachTap(target, name, steps.listenerFor(name)), (tap) => steps.taps.set(name, tap)),
      { concurrency: "unbounded", discard: true },
    )
    // The taps attached at different moments, so what some of them saw before now belongs to no step.
    yield* run(() => steps.forget())
    return {
      begin: (expectation) => run(() => steps.begin(expectation)),
      correlate: (request) => steps.correlation.tag(request),
      answered: (status) => steps.answered(status),
      settle: run((signal) => steps.settle(signal)),
      drain: run((signal) => steps.drain(signal)),
      discard: run((signal) => steps.discard(signal)),
      publish: (request) =>
        Effect.provide(refuseSharedDestination(target, request, watched), runtime.context).pipe(
          Effect.andThen(() => publicationOf(steps.correlation.tag(request), watched)),
          Effect.flatMap((publication) => run(() => steps.publish(publication))),
        ),
    }
  })
