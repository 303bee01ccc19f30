import { Effect, type Layer } from "effect"
import { describe, expect, it } from "vitest"
import { type RawRequest, Replayer, ReplayerHttp, replayerMemory, type Target } from "../../../src/index.ts"
import { ask } from "../../support/rig.ts"
import { type Behaviour, call, serve } from "../../support/servers.ts"
import { settingsWith, unitOf } from "../../support/settings.ts"

function sendThrough(layer: Layer.Layer<Replayer>, target: Partial<Target>, request: RawRequest, timeoutMs = 30_000) {
  const unit = unitOf(settingsWith({ adapter: { legacy: { url: target.url, timeoutMs } } }))
  return Effect.flatMap(Replayer, (replayer) => replayer.connect({ side: "legacy", unit, ...target } as Target)).pipe(
    Effect.flatMap((send) => Effect.promise(() => send(request))),
    Effect.scoped,
    Effect.provide(layer),
    Effect.runPromise,
  )
}

const inMemory = (url: string) => {
  const legacy = ({ headers, ...request }: RawRequest) =>
    call(url, { ...request, headers: Object.fromEntries(headers) }).then(
      (response) => ({ ...response, headers: [] }),
      () => ({ failure: "unreachable" as const, detail: "No complete answer." }),
    )
  return replayerMemory({ legacy, candidate: legacy })
}

describe.each([
  ["in memory", inMemory],
  ["over HTTP", () => ReplayerHttp],
])("the Replayer contract: %s", (_, layerFor) => {
  it("sends a request as it is, once, and follows no redirect", async () => {
    const { url, seen } = await serve({ status: 302, headers: { location: "/next" }, body: "moved" })
    const answer = await sendThrough(layerFor(url), { url }, ask("DELETE /a/../b%2F?x&x", "why", { "X-One": "a, b" }))
    expect(answer).toMatchObject({ status: 302, body: Buffer.from("moved") })
    expect(seen).toMatchObject([
      { method: "DELETE", path: "/a/../b%2F?x&x", body: Buffer.from("why"), headers: { "x-one": "a, b" } },
    ])
  })

  it("gives no answer for a reset, and does not repeat the write", async () => {
    const { url, seen } = await serve((_, outgoing) => void outgoing.destroy())
    expect(await sendThrough(layerFor(url), { url }, ask("POST /charge"))).toMatchObject({ failure: "unreachable" })
    expect(seen).toHaveLength(1)
  })
})

describe("over HTTP", () => {
  const answerTo = async (behaviour: Behaviour, timeoutMs?: number, base = "") => {
    const { url, seen } = await serve(behaviour)
    return { answer: await sendThrough(ReplayerHttp, { url: url + base }, ask("GET /a"), timeoutMs), seen }
  }

  it("holds the whole exchange to the time-out, however steadily it drips", async () => {
    const drip: Behaviour = (_, outgoing) => {
      const timer = setInterval(() => outgoing.write("x"), 20)
      outgoing.on("close", () => clearInterval(timer))
    }
    expect((await answerTo(drip, 300)).answer).toMatchObject({
      failure: "unreachable",
      detail: expect.stringContaining("300 ms"),
    })
  })

  it("asks once more for a read whose connection closed before any answer", async () => {
    let calls = 0
    expect((await answerTo((_, outgoing) => (calls++ === 0 ? void outgoing.destroy() : {}))).answer).toMatchObject({
      status: 200,
    })
  })

  it("takes a 304 whose Content-Length is that of the body it did not send", async () => {
    expect((await answerTo({ status: 304, headers: { "content-length": 70 } })).answer).toMatchObject({ status: 304 })
  })

  it("puts the target's base path before each request's", async () => {
    expect((await answerTo({}, undefined, "/v2")).seen).toMatchObject([{ path: "/v2/a" }])
  })
})
