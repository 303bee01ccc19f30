import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"
import type { RawSideEffect } from "../../kernel/model/raw.ts"
import type { AttachedTap, TapSink } from "../../kernel/model/tap.ts"
import { TapUnavailable, type TargetNotAllowed } from "../../kernel/model/unverifiable.ts"
import type { Target } from "../../kernel/services/lab.ts"
import type { Expectation } from "../../kernel/services/observer.ts"
import { ShadowTap } from "../../kernel/services/shadow-tap.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { isAllowedHost } from "../../kernel/settings/allowlist.ts"
import type { TapSettings } from "../../kernel/settings/effects.ts"
import { resolveServer, type Server } from "./server.ts"

export interface DriverSink extends TapSink {
  readonly call: (call: RawSideEffect) => void
}

export interface AttachedDriver extends AttachedTap {
  readonly begin?: (expectation?: Expectation) => void
}

/** A tap that may also answer outbound calls, which takes knowing the step. */
export interface Driver {
  readonly attach: (sink: DriverSink) => Promise<AttachedDriver>
}

type Loaded = Effect.Effect<
  { readonly driver: Driver; readonly server?: Server },
  InvalidInput | TargetNotAllowed | TapUnavailable,
  Workspace | Scope.Scope
>

export const placeOf = ({ unit, side }: Target, name: string): string =>
  `adapters.${unit.adapter}.${side}.effects.${name}`

const refuse = (problem: string, next: string): InvalidInput => new InvalidInput({ problem, next })

// A comma makes a composite destination on ActiveMQ, and any of its parts may be a queue.
const TOPIC = /^\/(?:topic|exchange)\/[^,?:]+$/

/** Checks a tap's settings, and loads the one driver that it needs. */
export const loadDriver = (target: Target, name: string, settings: TapSettings): Loaded =>
  Effect.gen(function* () {
    const where = placeOf(target, name)
    switch (settings.kind) {
      case "custom": {
        if ("attach" in settings.tap) return { driver: settings.tap }
        const built = yield* Effect.mapError(
          Layer.build(settings.tap),
          (cause) => new TapUnavailable({ detail: `The layer at ${where} failed: ${messageOf(cause)}` }),
        )
        return { driver: Context.get(built, ShadowTap) }
      }
      case "stomp": {
        const queue = settings.topics.find((topic) => !TOPIC.test(topic))
        if (queue !== undefined) {
          return yield* refuse(
            `${where}.topics holds ${JSON.stringify(queue)}, which is not one topic. A tap on a queue would take its messages from the application.`,
            "Write /topic/<name>. For a queue, have the broker mirror it to a topic: see docs/side-effects.md.",
          )
        }
        const server = yield* resolveServer("stomp", settings, target, `${where}.url`)
        const { stompTap } = yield* Effect.promise(() => import("./taps/stomp.ts"))
        return { server, driver: stompTap(server, settings) }
      }
      case "kafka": {
        const server = yield* resolveServer("kafka", settings, target, `${where}.url`)
        const { kafkaTap } = yield* Effect.promise(() => import("./taps/kafka.ts"))
        const { allowHosts } = target.unit.adapterSettings
        return { server, driver: kafkaTap(server, settings, (host, port) => isAllowedHost(host, allowHosts, port)) }
      }
      case "mysql":
      case "postgres": {
        const server = yield* resolveServer(settings.kind, settings, target, `${where}.url`)
        const database = settings.database ?? server.path
        if (database === "") return yield* refuse(`${where} names no database.`, "Set its `database`.")
        const tap = yield* Effect.promise(async () =>
          settings.kind === "mysql"
            ? (await import("./taps/mysql.ts")).mysqlTap
            : (await import("./taps/postgres.ts")).postgresTap,
        )
        return { server, driver: tap(server, database, settings) }
      }
      case "http": {
        const listen = yield* resolveServer("http", { url: settings.listen }, target, `${where}.listen`)
        if (!isAllowedHost(listen.host) || listen.tls !== undefined || listen.path !== "") {
          return yield* refuse(`${where}.listen is not a plain port on loopback.`, "Write 127.0.0.1:<port>.")
        }
        // Only recording needs the upstream, so a verify runs without the variable that holds it.
        const upstream =
          target.side === "legacy" && settings.upstream !== undefined
            ? yield* resolveServer(
                "http",
                { url: settings.upstream, ca: settings.ca },
                target,
                `${where}.upstream`,
              ).pipe(
                Effect.map(Either.right),
                Effect.catchTag("InvalidInput", ({ problem }) => Effect.succeed(Either.left(problem))),
              )
            : Either.left("only legacy's `upstream` is ever called, and this side has none")
        const { httpStub } = yield* Effect.promise(() => import("./taps/http-stub.ts"))
        return { server: Either.getOrUndefined(upstream), driver: httpStub(name, listen, upstream) }
      }
    }
  })
