import { FastCheck } from "effect"
import { expect, test } from "vitest"
import { entries, requests, responses, saved } from "./reading.ts"

const gor = (...messages: Array<string | Buffer>) =>
  saved("capture", Buffer.concat(messages.flatMap((message) => [Buffer.from(message), Buffer.from("\n🐵🙈🙉\n")])))

test("pairs requests with their responses, joins chunks, and passes over a replay's responses", async () => {
  const file = gor(
    "1 a1 1 0\nPOST /é HTTP/1.1\r\nHost: a.example\r\nTransfer-Encoding: chunked\r\nA: 1\r\n\r\n1\r\nx\r\n1\r\ny\r\n0\r\n\r\n",
    "1 b2 2 0\nGET /b HTTP/1.1\r\nHost: a.example\r\n\r\n",
    "3 b2 3 0\nHTTP/1.1 500 No\r\nContent-Length: 0\r\n\r\n",
    "2 a1 4 0\nHTTP/1.1 201 Created\r\nContent-Length: 2\r\n\r\nok",
  )
  expect(await requests(file)).toEqual(["POST /%C3%A9 | A: 1 | xy", "GET /b"])
  expect(await responses(file)).toEqual([{ status: 201, headers: [], body: Buffer.from("ok") }, undefined])
})

test.each([
  ["Content-Length: 9\r\n\r\nshort", "it is cut short, or is not HTTP/1"],
  ["Content-Length: -40\r\n\r\nx", "it is cut short, or is not HTTP/1"],
  ["Transfer-Encoding: chunked\r\n\r\n-4\r\nx", "it has a malformed chunk"],
])("skips a request with %j", async (rest, why) => {
  expect(await requests(gor(`1 a 1 0\nPOST / HTTP/1.1\r\n${rest}`))).toEqual([`message 1: ${why}`])
})

test("keeps binary bodies whole wherever a chunk of the file ends", async () => {
  const property = FastCheck.asyncProperty(
    FastCheck.integer({ min: 65_440, max: 65_500 }),
    FastCheck.uint8Array({ minLength: 1 }),
    async (size, bytes) => {
      const bodies = [Buffer.alloc(size, bytes), Buffer.from(bytes), Buffer.alloc(3 * size, bytes)]
      const head = (body: Buffer) => Buffer.from(`1 a 1 0\nPUT / HTTP/1.1\r\nContent-Length: ${body.length}\r\n\r\n`)
      const found = await entries(gor(...bodies.map((body) => Buffer.concat([head(body), body]))))
      expect(found.map((entry, at) => "request" in entry && entry.request.body.equals(bodies[at]!))).toEqual([
        true,
        true,
        true,
      ])
    },
  )
  await FastCheck.assert(property, { seed: 11, numRuns: 60 })
})

test("however a message is damaged, the next one is still read", async () => {
  const text = "POST /a HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n"
  const edit = FastCheck.tuple(
    FastCheck.nat(text.length),
    FastCheck.nat(30),
    FastCheck.constantFrom("", "-", "\r\n", "\r", ":", " ", "ff", "\0"),
  )
  const property = FastCheck.asyncProperty(FastCheck.array(edit, { maxLength: 3 }), async (edits) => {
    const damaged = edits.reduce((all, [at, cut, piece]) => all.slice(0, at) + piece + all.slice(at + cut), text)
    const file = gor(
      `1 a 1 0\n${damaged}`,
      `2 a 2 0\n${damaged.replace("POST /a HTTP/1.1", "HTTP/1.1 200 OK")}`,
      "1 b 3 0\nGET /b HTTP/1.1\r\n\r\n",
    )
    expect(await requests(file)).toEqual([expect.any(String), "GET /b"])
  })
  await FastCheck.assert(property, { seed: 11, numRuns: 200 })
})
