import * as Effect from "effect/Effect"

/** Where OpenTelemetry's own variables send traces, if anywhere. */
const tracesUrl = (env: NodeJS.ProcessEnv): string | undefined => {
  if (env["OTEL_SDK_DISABLED"]?.toLowerCase() === "true" || env["OTEL_TRACES_EXPORTER"] === "none") return undefined
  const base = env["OTEL_EXPORTER_OTLP_ENDPOINT"]?.trim()
  return (
    env["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"]?.trim() || (base ? `${base.replace(/\/$/, "")}/v1/traces` : undefined)
  )
}

/** Exports the spans of `effect` over OTLP if an endpoint is set, and otherwise loads nothing. Its result is unchanged. */
export const traced = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.suspend(() => {
    const url = tracesUrl(process.env)
    if (url === undefined) return effect
    return Effect.flatMap(
      Effect.promise(() => import("../../evidence/metrics/otlp.ts")),
      ({ exportingSpans }) => exportingSpans(effect, url, process.env),
    )
  })
