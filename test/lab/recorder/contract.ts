import { Effect, type Layer, Logger } from "effect"
import { once } from "node:events"
import http from "node:http"
import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { Recorder, type Target } from "../../../src/index.ts"
import type { Captured, Listen } from "../../../src/kernel/services/recorder.ts"
import { type Behaviour, call, type Call, serve } from "../../support/servers.ts"
import { settingsWith, unitOf } from "../../support/settings.ts"

export interface Subject {
  layer: Layer.Layer<Recorder>
  /** Sends a request as a client of the recorder at `proxy`. */
  send: (proxy: string, request: Call) => Promise<{ status: number; body: Buffer }>
}

export const overHttp = (layer: Subject["layer"]): Subject => ({ layer, send: call })

/** What the recorder captures while `drive` runs, in front of a legacy with this behaviour. */
export async function capturing(
  subjectFor: (legacyUrl: string) => Subject,
  behaviour: Behaviour,
  drive: (
    send: (request: Call) => ReturnType<Subject["send"]>,
    context: { proxy: string; legacy: Awaited<ReturnType<typeof serve>> },
  ) => Promise<unknown>,
  gate: Promise<unknown> = Promise.resolve(),
) {
  const legacy = await serve(behaviour)
  const { layer, send } = subjectFor(legacy.url)
  const captured: Promise<Captured>[] = []
  const handle: Listen["handle"] = (_, forward) => void captured.push(gate.then(() => forward()))
  const target = { url: legacy.url, side: "legacy", unit: unitOf(settingsWith()) } as Target
  await Effect.flatMap(Recorder, (recorder) => recorder.listen({ host: "127.0.0.1", port: 0, target, handle })).pipe(
    Effect.flatMap((proxy) => Effect.promise(() => drive((request) => send(proxy, request), { proxy, legacy }))),
    Effect.scoped,
    Effect.provide([layer, Logger.remove(Logger.defaultLogger)]),
    Effect.runPromise,
  )
  return Promise.all(captured)
}

export const recorderContract = (name: string, subjectFor: (legacyUrl: string) => Subject) =>
  describe(`the Recorder contract: ${name}`, () => {
    it("passes on, and captures, the very bytes of each side", async () => {
      const zipped = gzipSync(Buffer.from([0x4d, 0xfc]))
      const requests = [
        { method: "GET", path: "/a%2Fb/./c/../d//e?z=1&a&z=x+y%20", body: undefined },
        { method: "DELETE", path: "/item", body: Buffer.from('{"why":"old"}') },
        { method: "PUT", path: "/item", body: Buffer.from([0, 0xff, 0x0d, 0x0a]) },
      ]
      const headers = { "content-encoding": "gzip", "set-cookie": ["a=1", "b=2"], location: "/elsewhere" }
      const captured = await capturing(subjectFor, { status: 302, headers, body: zipped }, async (send, { legacy }) => {
        for (const request of requests)
          expect(await send({ ...request, headers: { Accept: "a, b" } })).toMatchObject({ status: 302, body: zipped })
        expect(legacy.seen).toMatchObject(
          requests.map((request) => ({
            ...request,
            body: request.body ?? Buffer.alloc(0),
            headers: { accept: "a, b" },
          })),
        )
      })
      expect(captured).toMatchObject(
        requests.map((request) => ({
          request: { ...request, body: request.body ?? Buffer.alloc(0), headers: [["Accept", "a, b"]] },
          response: {
            status: 302,
            body: zipped,
            headers: expect.arrayContaining([
              ["set-cookie", "a=1"],
              ["set-cookie", "b=2"],
            ]),
          },
        })),
      )
    })

    it("holds a request back until the stage forwards it", async () => {
      let release!: () => void
      const gate = new Promise<void>((resolve) => (release = resolve))
      const drive: Parameters<typeof capturing>[2] = async (send, { legacy }) => {
        const answered = send({})
        await new Promise((resolve) => setTimeout(resolve, 200))
        expect(legacy.seen).toEqual([])
        release()
        expect((await answered).status).toBe(200)
      }
      expect(await capturing(subjectFor, {}, drive, gate)).toHaveLength(1)
    })

    it("skips, and says why, a request that legacy does not answer in full", async () => {
      const cutShort: Behaviour = (_, outgoing) =>
        void outgoing.writeHead(200, { "content-length": 90 }).write("{", () => outgoing.destroy())
      expect(await capturing(subjectFor, cutShort, (send) => send({}).catch(() => {}))).toEqual([
        { skipped: expect.any(String) },
      ])
    })
  })

/** The first chunk of a response, without waiting for its end. */
export async function firstChunk(url: string) {
  const [response] = await once(http.get(url, { agent: false }), "response")
  return { chunk: String((await once(response, "data"))[0]), response: response as http.IncomingMessage }
}
