import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpServer from "@effect/platform/HttpServer"
import * as OpenApi from "@effect/platform/OpenApi"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import { hash, timingSafeEqual } from "node:crypto"
import { createServer } from "node:http"
import { InvalidInput, messageOf, WorkLedgerUnavailable } from "../../../kernel/model/failure.ts"
import { ID_TAKEN } from "../sql/commands.ts"
import { Api, BadToken, Bearer, EventProposal, Invalid, NoMetrics, PromotionProposal, Unavailable } from "./api.ts"
import { admit, type Desk } from "./submission.ts"

export interface ServerOptions extends Desk {
  readonly listen: { readonly host: string; readonly port: number }
  readonly token: string
  /** Renders `/metrics`, in Prometheus's text format. */
  readonly metrics?: Effect.Effect<string, WorkLedgerUnavailable>
}

/** A client learns that the database failed, and only the server's log says where it is. */
const answer = <A, E>(
  work: Effect.Effect<A, E | WorkLedgerUnavailable>,
): Effect.Effect<A, Exclude<E, WorkLedgerUnavailable> | Unavailable> =>
  Effect.catchIf(
    work,
    (error) => error instanceof WorkLedgerUnavailable,
    ({ detail }) =>
      Effect.andThen(
        Effect.log(`Could not serve a request: ${detail}`),
        Effect.fail(new Unavailable({ problem: "Its database did not take the request. The server's log says why." })),
      ),
  )

/** Sending it again would not help, so it is not a 503. */
const applied = <A>(work: Effect.Effect<A, WorkLedgerUnavailable>): Effect.Effect<A, WorkLedgerUnavailable | Invalid> =>
  Effect.mapError(work, (error) => (error.detail === ID_TAKEN ? new Invalid({ problem: ID_TAKEN }) : error))

const bearer = (token: string): Layer.Layer<Bearer> => {
  const digest = (text: string): Buffer => hash("sha256", text, "buffer")
  return Layer.succeed(Bearer, {
    bearer: (given) =>
      timingSafeEqual(digest(Redacted.value(given)), digest(token))
        ? Effect.void
        : Effect.fail(new BadToken({ problem: "The bearer token is missing or wrong." })),
  })
}

/** Serves until the scope closes. Gives the port. */
export const serve = (options: ServerOptions): Effect.Effect<number, InvalidInput, Scope.Scope> => {
  const { store, listen, token, metrics } = options
  const submit = HttpApiBuilder.group(Api, "submit", (handlers) =>
    handlers
      .handleRaw("append", ({ request }) =>
        answer(
          Effect.flatMap(admit(options, EventProposal, request), ([{ event }, from]) =>
            applied(store.append(event, from)),
          ),
        ),
      )
      .handleRaw("promote", ({ request }) =>
        admit(options, PromotionProposal, request).pipe(
          Effect.flatMap(([proposal, from]) => applied(store.promote(proposal.request, from))),
          answer,
        ),
      ),
  )
  const audit = HttpApiBuilder.group(Api, "audit", (handlers) =>
    handlers
      .handle("verdicts", ({ urlParams }) => answer(store.verdicts(urlParams)))
      .handle("questions", ({ urlParams }) => answer(store.questions(urlParams)))
      .handle("overview", ({ urlParams }) => answer(store.overview(urlParams.since)))
      .handle("head", () => answer(store.head))
      .handle("read", ({ urlParams }) => answer(store.read(urlParams)))
      .handle("metrics", () => (metrics ? answer(metrics) : Effect.fail(new NoMetrics({ problem: "There are none." }))))
      .handle("openapi", () => Effect.sync(() => OpenApi.fromApi(Api))),
  )
  const api = HttpApiBuilder.api(Api).pipe(Layer.provide([submit, audit]), Layer.provide(bearer(token)))
  const server = createServer({ requestTimeout: 30_000, headersTimeout: 10_000 })
  return HttpApiBuilder.serve().pipe(
    Layer.provide(api),
    Layer.provideMerge(NodeHttpServer.layer(() => server, listen)),
    Layer.build,
    // Closing waits for every connection. A submission that is cut off here is safe to send again.
    Effect.tap(Effect.addFinalizer(() => Effect.sync(() => server.closeAllConnections()))),
    Effect.mapBoth({
      onSuccess: (context) => (Context.get(context, HttpServer.HttpServer).address as HttpServer.TcpAddress).port,
      onFailure: ({ cause }) =>
        new InvalidInput({
          problem: `Could not listen on ${listen.host}:${listen.port}: ${messageOf(cause)}`,
          next: "Name another address with --listen.",
        }),
    }),
  )
}
