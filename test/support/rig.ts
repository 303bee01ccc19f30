import { Effect, Layer, Logger, ManagedRuntime, Stream } from "effect"
import { onTestFinished } from "vitest"
import * as harness from "../../src/index.ts"
import type { RawRequest, RawResponse, Responder, RuleSpec, TrafficEntry } from "../../src/index.ts"

type Headers = Record<string, string> | Array<[string, string]>
const listed = (headers: Headers) => (Array.isArray(headers) ? headers : Object.entries(headers))

export const reply = (type: string, body: string | Buffer, headers: Headers = {}, status = 200): RawResponse => ({
  status,
  headers: [["Content-Type", type], ...listed(headers)],
  body: Buffer.from(body),
})

/** A JSON response. Text is sent as it is written. */
export const answer = (body: unknown, headers?: Headers, status?: number) =>
  reply("application/json", typeof body === "string" ? body : JSON.stringify(body), headers, status)

/** From a request line. A body that is not text is sent as JSON. */
export function ask(line = "GET /item", body?: unknown, headers: Headers = {}): RawRequest {
  const [method, path] = line.split(" ") as [string, string]
  const typed: Headers = typeof body === "object" ? [["Content-Type", "application/json"]] : []
  const text = typeof body === "object" ? JSON.stringify(body) : ((body as string) ?? "")
  return { method, path, headers: [...typed, ...listed(headers)], body: Buffer.from(text) }
}

export const headerIn = ({ headers }: RawRequest | RawResponse, name: string) =>
  headers.find(([written]) => written.toLowerCase() === name)?.[1]

export const jsonIn = ({ body }: RawRequest | RawResponse) => JSON.parse(body.toString())

export type Send = (...request: Parameters<typeof ask>) => Promise<RawResponse>

export interface Rig {
  legacy: Responder
  /** Legacy's when left out. */
  candidate?: Responder
  unit?: object
  adapter?: object
  /** Merged into each target's settings. */
  target?: object
}

/** The whole pipeline on in-memory layers, for the adapter `shop` and its unit `items`. */
export function rig(options: Rig) {
  const sides = { legacy: options.legacy, candidate: options.candidate ?? options.legacy }
  const seen = { legacy: [] as RawRequest[], candidate: [] as RawRequest[] }
  const watching = (side: keyof typeof sides) => (request: RawRequest) => (
    seen[side].push(request),
    sides[side](request)
  )
  const shop = {
    legacy: { url: "http://127.0.0.1:4001", ...options.target },
    candidate: { url: "http://127.0.0.1:4002", sources: ["src/**"] as [string], ...options.target },
    units: { items: options.unit ?? {} },
    ...options.adapter,
  }
  const recorder = harness.makeMemoryRecorder(watching("legacy"))
  const memory = harness.memoryLayer(
    { adapters: { shop } },
    { legacy: watching("legacy"), candidate: watching("candidate") },
  )
  const runtime = ManagedRuntime.make(Layer.mergeAll(memory, recorder.layer, Logger.remove(Logger.defaultLogger)))
  onTestFinished(() => runtime.dispose())
  /** Runs a stage. A failure rejects with the error itself. */
  const run = async <A, E>(stage: (unit: harness.Unit) => Effect.Effect<A, E, harness.Services>) => {
    const unit = Effect.flatMap(harness.Workspace, ({ settings }) => harness.findUnit(settings, "shop", "items"))
    const result = await runtime.runPromise(Effect.either(Effect.flatMap(unit, stage)))
    if (result._tag === "Left") throw result.left
    return result.right
  }
  const send: Send = async (...request) =>
    ((await recorder.send(ask(...request))) as { response: RawResponse }).response
  return {
    sides,
    seen,
    run,
    record: (drive: (send: Send) => Promise<unknown> = (send) => send()) =>
      run((unit) => harness.record(unit, { host: "", port: 0, until: Effect.promise(() => drive(send)) })),
    recordFrom: (entries: Array<Omit<Extract<TrafficEntry, { request: unknown }>, "place">>) =>
      run((unit) =>
        harness.record(unit, {
          source: "file",
          entries: Stream.fromIterable(entries.map((entry, at) => ({ place: `entry ${at + 1}`, ...entry }))),
        }),
      ),
    rule: (field: string, kind: RuleSpec["kind"], more: Partial<RuleSpec> = {}) =>
      run(() => harness.addRule("shop", { field, kind, ...more }, "noise")),
    review: async (reason?: string) => (await run((unit) => harness.reviewNoise([unit], reason)))[0]!,
    verify: (options?: harness.VerifyOptions) => run((unit) => harness.verify(unit, options)),
    /** The verdict in a few words: `PARITY`, the diverging field, or the reason. */
    async outcome(options?: harness.VerifyOptions) {
      const { verdict } = await this.verify(options)
      return verdict.counterexample?.field ?? verdict.unverifiableReason ?? verdict.verdict
    },
  }
}

export const times = (count: number, line: (n: number) => string) => async (send: Send) => {
  for (let n = 0; n < count; n++) await send(line(n))
}
