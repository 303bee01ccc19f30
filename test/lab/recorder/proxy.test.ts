import { expect, it } from "vitest"
import { makeMemoryRecorder } from "../../../src/index.ts"
import { RecorderProxy } from "../../../src/lab/recorder/proxy.ts"
import { ask } from "../../support/rig.ts"
import { type Behaviour, call, serve } from "../../support/servers.ts"
import { capturing, firstChunk, overHttp, recorderContract, type Subject } from "./contract.ts"

const proxy = () => overHttp(RecorderProxy)

const inMemory = (legacyUrl: string): Subject => {
  const recorder = makeMemoryRecorder(({ headers, ...request }) =>
    call(legacyUrl, { ...request, headers: Object.fromEntries(headers) }).then(
      (response) => ({
        ...response,
        headers: Object.entries(response.headers).flatMap(([name, value]) =>
          [value!].flat().map((each) => [name, each] as const),
        ),
      }),
      () => ({ failure: "unreachable", detail: "No complete answer." }),
    ),
  )
  return {
    layer: recorder.layer,
    send: async (_, { method = "GET", path = "/", headers, body = "" }) => {
      const captured = await recorder.send({
        ...ask(`${method} ${path}`, undefined, headers as Record<string, string>),
        body: Buffer.from(body),
      })
      return "skipped" in captured ? Promise.reject(new Error(captured.skipped)) : captured.response
    },
  }
}

recorderContract("in memory", inMemory)
recorderContract("built-in proxy", proxy)

it("streams a response before legacy has finished it", async () => {
  let finish!: () => void
  const streaming: Behaviour = (_, outgoing) => {
    outgoing.write("first")
    finish = () => outgoing.end(" second")
  }
  const captured = await capturing(proxy, streaming, async (_, context) => {
    const { chunk, response } = await firstChunk(context.proxy)
    expect(chunk).toBe("first")
    finish()
    await response.toArray()
  })
  expect(captured).toMatchObject([{ response: { body: Buffer.from("first second") } }])
})

it("keeps a large body whole in both directions", async () => {
  const body = Buffer.alloc(20_000_000, "0123456789abcdef_")
  const [captured] = await capturing(
    proxy,
    (seen) => ({ body: seen.body }),
    async (send) => expect((await send({ method: "POST", body })).body.equals(body)).toBe(true),
  )
  expect(
    captured && "request" in captured && captured.request.body.equals(body) && captured.response.body.equals(body),
  ).toBe(true)
})

it("sends a request that names another server to legacy all the same", async () => {
  const other = await serve({})
  await capturing(proxy, {}, async (send, { legacy }) => {
    await send({ path: `${other.url}/a?b` })
    expect([legacy.seen.map(({ path }) => path), other.seen]).toEqual([["/a?b"], []])
  })
})

it("answers 502 with the cause when legacy is down", async () => {
  await capturing(proxy, {}, async (send, { legacy }) => {
    legacy.close()
    const { status, body } = await send({})
    expect([status, body.toString()]).toEqual([502, expect.stringContaining("nothing is listening")])
  })
})

it("counts a request that is not HTTP as skipped", async () => {
  const captured = await capturing(proxy, {}, async (send) =>
    expect((await send({ path: "/caf\xe9" })).status).toBe(400),
  )
  expect(captured).toEqual([{ skipped: expect.stringContaining("not valid HTTP") }])
})
