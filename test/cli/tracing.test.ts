import { Effect, Exit, Logger } from "effect"
import { afterEach, expect, it, vi } from "vitest"
import { traced } from "../../src/cli/frame/tracing.ts"
import { LabBootFailed } from "../../src/kernel/model/unverifiable.ts"
import { type Behaviour, serve } from "../support/servers.ts"

afterEach(() => void vi.unstubAllEnvs())

const failure = new LabBootFailed({ detail: "recorded detail" })

const stages = Effect.log("recorded line").pipe(
  Effect.andThen(Effect.fail(failure)),
  Effect.withSpan("replay", { attributes: { "url.full": "recorded url" } }),
  Effect.withSpan("verify", { attributes: { adapter: "shop", unit: "items" } }),
)

/** Runs the stages with variables in which `$URL` is a collector's. */
async function run(variables: Record<string, string>, behaviour: Behaviour = {}) {
  const { url, seen } = await serve(behaviour)
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value.replace("$URL", url))
  const logged: string[] = []
  const logger = Logger.make(({ message }) => logged.push(String(message)))
  const exit = await Effect.runPromiseExit(Effect.provide(traced(stages), Logger.replace(Logger.defaultLogger, logger)))
  expect(Exit.isFailure(exit) && exit.cause).toMatchObject({ _tag: "Fail", error: { _tag: "LabBootFailed" } })
  return { seen, logged }
}

it("exports the stages before it ends, with nothing that was recorded", async () => {
  const { seen, logged } = await run({
    OTEL_EXPORTER_OTLP_ENDPOINT: "$URL/base/",
    OTEL_EXPORTER_OTLP_HEADERS: "authorization=Basic%20YQ==, x-team = a",
  })
  expect(seen).toMatchObject([{ path: "/base/v1/traces", headers: { authorization: "Basic YQ==", "x-team": "a" } }])
  const [replay, verify] = JSON.parse(String(seen[0]!.body)).resourceSpans[0].scopeSpans[0].spans
  expect(replay).toMatchObject({ name: "replay", parentSpanId: verify.spanId, status: { message: "LabBootFailed" } })
  expect(verify.attributes).toContainEqual({ key: "adapter", value: { stringValue: "shop" } })
  expect(String(seen[0]!.body)).not.toContain("recorded")
  expect(logged).toEqual(["recorded line"])
})

it("takes the traces endpoint as it is, and speaks protobuf on request", async () => {
  const { seen } = await run({
    OTEL_EXPORTER_OTLP_ENDPOINT: "$URL/other",
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "$URL/spans",
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf",
  })
  expect(seen).toMatchObject([{ path: "/spans", headers: { "content-type": "application/x-protobuf" } }])
})

it("sends nothing when OpenTelemetry is switched off", async () => {
  expect((await run({ OTEL_EXPORTER_OTLP_ENDPOINT: "$URL", OTEL_SDK_DISABLED: "true" })).seen).toEqual([])
})

it.each<[string, string, Behaviour]>([
  ["never answers", "$URL", () => {}],
  ["refuses", "$URL", { status: 401 }],
  ["has no URL", "not a url", {}],
])("says so, and ends as it would have, when the collector %s", async (_, endpoint, behaviour) => {
  const { logged } = await run({ OTEL_EXPORTER_OTLP_ENDPOINT: endpoint }, behaviour)
  expect(logged).toEqual(["recorded line", expect.stringContaining("took no spans")])
})
