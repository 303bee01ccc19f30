import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { WorkLedgerUnavailable } from "../../kernel/model/failure.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"

type Service = WorkLedger["Type"]

/** Passes every call to the service that `current` gives at that moment. */
export const forwardingTo = (current: Effect.Effect<Service, WorkLedgerUnavailable>): Service => ({
  append: (event) => Effect.flatMap(current, (service) => service.append(event)),
  promote: (request) => Effect.flatMap(current, (service) => service.promote(request)),
  verdicts: (query) => Effect.flatMap(current, (service) => service.verdicts(query)),
  questions: (query) => Effect.flatMap(current, (service) => service.questions(query)),
  overview: (since) => Effect.flatMap(current, (service) => service.overview(since)),
  head: Effect.flatMap(current, (service) => service.head),
  read: (range) => Effect.flatMap(current, (service) => service.read(range)),
})

/** Connects on the first call and stays connected. A connection that failed is tried again on the next call. */
export const onDemand = <R>(
  connect: Effect.Effect<Service, WorkLedgerUnavailable, R>,
): Effect.Effect<Service, never, R | Scope.Scope> =>
  Effect.gen(function* () {
    const context = yield* Effect.context<R | Scope.Scope>()
    const lock = yield* Effect.makeSemaphore(1)
    let connected: Service | undefined
    const remembered = Effect.tap(Effect.provide(connect, context), (service) => void (connected = service))
    return forwardingTo(lock.withPermits(1)(Effect.suspend(() => (connected ? Effect.succeed(connected) : remembered))))
  })
