import { it } from "@effect/vitest"
import { Effect } from "effect"
import { expect } from "vitest"
import { seal } from "../../../src/evidence/signing/dsse.ts"
import { generateSigningKey } from "../../../src/evidence/signing/key.ts"
import { BODY_LIMIT_BYTES, PAYLOAD_TYPE } from "../../../src/evidence/work-ledger/http/api.ts"
import { WorkLedger } from "../../../src/kernel/services/work-ledger.ts"
import { scratchFolder } from "../../support/project.ts"
import { call, serve } from "../../support/servers.ts"
import { diverged, INPUTS, parity, promotionRequest } from "../../support/work-events.ts"
import { liveWorkLedger, servedWorkLedger, TOKEN } from "../../support/work-ledger.ts"
import { entriesOf } from "./contract/subject.ts"

const authorized = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" }

const envelope = (key, content) =>
  seal(PAYLOAD_TYPE, JSON.stringify({ version: 1, id: "one", tenant: "team", ...content }), key)

const ask = (url, path, body?, headers: object = authorized) =>
  Effect.promise(async () => {
    const reply = await call(url, { method: body === undefined ? "GET" : "POST", path, body, headers: { ...headers } })
    return { status: reply.status, text: reply.body.toString() }
  })

const server = (more?) => servedWorkLedger(scratchFolder(), more)

it.scopedLive("describes itself in OpenAPI, and every operation needs the token", () =>
  Effect.gen(function* () {
    const { url, store } = yield* server()
    const { paths, components } = JSON.parse((yield* ask(url, "/openapi.json")).text)
    expect(Object.keys(paths)).toEqual(expect.arrayContaining(["/v1/events", "/v1/promotions", "/v1/log", "/metrics"]))
    expect(components.schemas).toHaveProperty("EventProposal")
    for (const [path, methods] of Object.entries<object>(paths)) {
      for (const headers of [{}, { authorization: `Bearer ${TOKEN}x` }]) {
        expect((yield* ask(url, path, "post" in methods ? "{}" : undefined, headers)).status, path).toBe(401)
      }
    }
    expect((yield* store.head).size).toBe(0)
  }),
)

it.scopedLive("rejects what is unsigned, untrusted, altered or unsound, and logs each rejection once", () =>
  Effect.gen(function* () {
    const { url, store, key } = yield* server()
    const other = JSON.parse(envelope(key, { event: parity() }))
    const bodies = [
      [403, /not a DSSE envelope/, JSON.stringify(parity())],
      [403, /trustedKeys/, envelope(generateSigningKey(), { event: parity() })],
      [
        403,
        /signature/,
        JSON.stringify({ ...JSON.parse(envelope(key, { event: diverged() })), payload: other.payload }),
      ],
      [422, /not JSON/, "{"],
      [422, /event.parityRate/, envelope(key, { event: parity({ parityRate: 2 }) })],
      [422, /event.note/, envelope(key, { event: { ...parity(), note: "x" } })],
      [422, /event.type/, envelope(key, { event: { type: "promotion", ...INPUTS, author: "me", verdictId: "v-1" } })],
      [422, /another tenant/, envelope(key, { event: parity(), tenant: "others" })],
    ] as const
    for (const [status, why, body] of [...bodies, ...bodies]) {
      expect(yield* ask(url, "/v1/events", body)).toEqual({ status, text: expect.stringMatching(why) })
    }
    expect((yield* entriesOf(store)).map(({ event }) => event.type)).toEqual(bodies.map(() => "submission-rejected"))
  }),
)

it.scopedLive("applies a repeated submission once, answers it as before, and logs its signer", () =>
  Effect.gen(function* () {
    const { url, store, key } = yield* server()
    const promotion = envelope(key, { request: promotionRequest() })
    const refused = yield* ask(url, "/v1/promotions", promotion)
    expect(JSON.parse(refused.text)).toMatchObject({ type: "refusal", reason: "NOT_VERIFIED" })
    const verdict = JSON.stringify(JSON.parse(envelope(key, { id: "two", event: diverged() })), null, 2)
    const [first, second] = yield* Effect.all([ask(url, "/v1/events", verdict), ask(url, "/v1/events", verdict)], {
      concurrency: 2,
    })
    expect(first).toEqual({ status: 200, text: second.text })
    expect(yield* ask(url, "/v1/promotions", promotion)).toEqual(refused)
    expect((yield* entriesOf(store)).map(({ submission }) => submission)).toEqual([
      { id: "one", keyId: key.id },
      { id: "two", keyId: key.id },
    ])
  }),
)

it.scopedLive("limits a body, whether or not its length is declared, and a range", () =>
  Effect.gen(function* () {
    const { url, store } = yield* server()
    const declared = { ...authorized, "content-length": BODY_LIMIT_BYTES + 1 }
    expect((yield* ask(url, "/v1/events", "", declared)).status).toBe(413)
    const body = new Blob([" ".repeat(BODY_LIMIT_BYTES + 1)]).stream()
    const streamed = fetch(`${url}/v1/events`, { method: "POST", headers: authorized, body, duplex: "half" })
    expect((yield* Effect.promise(() => streamed)).status).toBe(413)
    for (const query of ["log?after=0&through=1001", "verdicts?adapter=%00", `questions?after=${"9".repeat(30)}`])
      expect((yield* ask(url, `/v1/${query}`)).status).toBe(400)
    expect((yield* store.head).size).toBe(0)
  }),
)

it.scopedLive("serves the metrics that it is given", () =>
  Effect.gen(function* () {
    const { url } = yield* server({ metrics: Effect.succeed("up 1\n") })
    expect(yield* ask(url, "/metrics")).toEqual({ status: 200, text: "up 1\n" })
  }),
)

const promoteThrough = (workLedger, root) =>
  Effect.provide(
    Effect.flatMap(WorkLedger, (work) => work.promote(promotionRequest())),
    liveWorkLedger({ workLedger: { token: TOKEN, ...workLedger } }, root),
  )

it.scopedLive("its client sends again when an answer is lost, and nothing is logged twice", () =>
  Effect.gen(function* () {
    const root = scratchFolder()
    const { url, store } = yield* servedWorkLedger(root)
    let posts = 0
    const lossy = yield* Effect.promise(() =>
      serve(async (seen, outgoing) => {
        const reply = await call(url, seen)
        return seen.method === "POST" && ++posts === 1 ? void outgoing.destroy() : reply
      }),
    )
    expect(yield* promoteThrough({ url: lossy.url }, root)).toMatchObject({ reason: "NOT_VERIFIED" })
    expect([posts, (yield* store.head).size]).toEqual([2, 1])
  }),
)

it.scopedLive("its client says why it was turned away, and follows no redirect", () =>
  Effect.gen(function* () {
    const root = scratchFolder()
    const { url } = yield* servedWorkLedger(root)
    const moved = yield* Effect.promise(() => serve(({ path }) => ({ status: 307, headers: { location: url + path } })))
    const why = (workLedger, at = root) =>
      Effect.map(Effect.flip(promoteThrough({ url, ...workLedger }, at)), ({ message }) => message)
    expect(yield* why({ token: `${TOKEN}x` })).toMatch(/token is missing or wrong/)
    expect(yield* why({ token: undefined })).toMatch(/workLedger.token/)
    expect(yield* why({ tenant: "others" })).toMatch(/serves the tenant "team"/)
    expect(yield* why({}, scratchFolder())).toMatch(/trustedKeys/)
    expect(yield* why({ url: moved.url })).toMatch(/status 307/)
  }),
)
