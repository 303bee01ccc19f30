import { gzipSync } from "node:zlib"
import { expect, test } from "vitest"
import { requests, responses, sample, saved } from "./reading.ts"

test("reads a Ruby cassette", async () => {
  expect(await requests(sample("cassette.yml"))).toEqual([
    'POST /api/orders?q=caf%C3%A9 | Content-Type: application/json | X-Shop: 007 | {"cents":1.50}',
  ])
  expect((await responses(sample("cassette.yml")))[0]?.body.toString()).toBe('{"id":8}')
})

test("reads a vcrpy cassette, and keeps content-encoding only on a body that still has it", async () => {
  const interaction = (body: string) => `
- request: { method: GET, uri: !!python/unicode "http://a.example/", body: null, headers: { N: [1.50] } }
  response: { status: { code: 200 }, headers: { Content-Encoding: [gzip] }, body: { string: ${body} } }`
  const file = saved(
    "cassette",
    `interactions:${interaction("ok")}${interaction(`!!binary "${gzipSync("ok").toString("base64")}"`)}`,
  )
  expect(await requests(file)).toEqual(["GET / | N: 1.50", "GET / | N: 1.50"])
  expect((await responses(file)).map((response) => response?.headers.length)).toEqual([0, 1])
})

test("reads a JSON cassette, and skips what it cannot use", async () => {
  const http_interactions = [
    { request: { method: "put", uri: "/a", body: { base64_string: btoa("x") } } },
    { request: { method: "get", uri: "/<%= id %>" } },
    {},
    { request: { method: "get.", uri: "/" } },
  ]
  expect(await requests(saved("cassette.json", { http_interactions }))).toEqual([
    "PUT /a | x",
    "interaction 2: it holds ERB, which is never run",
    "interaction 3: its request has no method or no uri",
    "interaction 4: its method is malformed",
  ])
})

test.each([
  ["a.yml", "-\n  request: { method: GET, url: 'http://a.example/a' }\n  response: { status: { code: 200 } }"],
  ["a.json", '[{"request":{"method":"GET","url":"http://a.example/a"}}]'],
])("reads the bare list of %s", async (name, text) => {
  expect(await requests(saved(name, text))).toEqual(["GET /a"])
})
