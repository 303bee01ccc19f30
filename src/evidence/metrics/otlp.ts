import * as OtlpSerialization from "@effect/opentelemetry/OtlpSerialization"
import * as OtlpTracer from "@effect/opentelemetry/OtlpTracer"
import * as FetchHttpClient from "@effect/platform/FetchHttpClient"
import * as HttpClient from "@effect/platform/HttpClient"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Scope from "effect/Scope"
import * as Tracer from "effect/Tracer"
import { unescape } from "node:querystring"
import { HARNESS_VERSION } from "../../kernel/model/version.ts"

/** The most that a collector can delay the end of a command. */
const FLUSH_LIMIT = "2 seconds"

const EXPORTED_ATTRIBUTES = new Set(["adapter", "unit"])

const tagOnly = (cause: Cause.Cause<unknown>): Cause.Cause<string> => {
  if (Cause.isInterruptedOnly(cause)) return cause as Cause.Cause<never>
  const error = Option.getOrUndefined(Cause.failureOption(cause))
  return Cause.fail(Predicate.hasProperty(error, "_tag") ? String(error._tag) : "defect")
}

/** Log lines, error messages and the attributes that libraries set can hold recorded data or a secret URL. */
const discreet = (tracer: Tracer.Tracer): Tracer.Tracer =>
  Tracer.make({
    context: (run) => run(),
    span: (...args) => {
      const span = tracer.span(...args)
      const [attribute, end] = [span.attribute.bind(span), span.end.bind(span)]
      return Object.assign<Tracer.Span, Partial<Tracer.Span>>(span, {
        attribute: (key, value) => void (EXPORTED_ATTRIBUTES.has(key) && attribute(key, value)),
        event: () => {},
        end: (time, exit) => end(time, Exit.mapErrorCause(exit, tagOnly)),
      })
    },
  })

const setting = (env: NodeJS.ProcessEnv, name: string): string =>
  env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || env[`OTEL_EXPORTER_OTLP_${name}`] || ""

const headersOf = (list: string): Array<[string, string]> =>
  [...list.matchAll(/([^=,\s]+)\s*=([^,]*)/g)].map(([, name, value]) => [name!, unescape(value!.trim())])

/** It flushes when the scope closes, and then says if spans were lost. The URL may hold a secret, so it is not shown. */
const exporter = (url: string, env: NodeJS.ProcessEnv): Effect.Effect<Tracer.Tracer, never, Scope.Scope> =>
  Effect.gen(function* () {
    let isLost = false
    const client = (yield* HttpClient.HttpClient).pipe(
      HttpClient.transformResponse((sending) =>
        Effect.onExit(sending, (exit) => Effect.sync(() => (isLost = Exit.isFailure(exit) || exit.value.status > 299))),
      ),
    )
    yield* Effect.addFinalizer(() =>
      isLost ? Effect.log("The OTLP collector took no spans. It has to speak OTLP over HTTP.") : Effect.void,
    )
    return yield* OtlpTracer.make({
      url,
      headers: headersOf(setting(env, "HEADERS")),
      resource: { serviceName: env["OTEL_SERVICE_NAME"] || "parity-harness", serviceVersion: HARNESS_VERSION },
      shutdownTimeout: FLUSH_LIMIT,
    }).pipe(Effect.provideService(HttpClient.HttpClient, client))
  }).pipe(
    Effect.provide([
      FetchHttpClient.layer,
      setting(env, "PROTOCOL") === "http/protobuf" ? OtlpSerialization.layerProtobuf : OtlpSerialization.layerJson,
    ]),
  )

export const exportingSpans = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  url: string,
  env: NodeJS.ProcessEnv,
): Effect.Effect<A, E, R> =>
  Effect.scopedWith((scope) =>
    Effect.flatMap(Scope.extend(exporter(url, env), scope), (tracer) => Effect.withTracer(effect, discreet(tracer))),
  )
