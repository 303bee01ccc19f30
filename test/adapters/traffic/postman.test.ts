import { expect, test } from "vitest"
import { requests, responses, sample, saved } from "./reading.ts"

const read = (request: unknown, more = {}) =>
  requests(saved("c.json", { item: [{ request }], ...more }, { "a.txt": "A" }))

test("walks folders with their variables and authorization, and gives the saved success", async () => {
  const file = sample("shop.postman_collection.json")
  expect(await requests(file)).toEqual([
    "GET /items/7?kind=mug&q=caf%C3%A9 | Authorization: Bearer made-up",
    'POST /orders | content-type: application/json | {"cents":1.50}',
  ])
  expect((await responses(file))[1]).toEqual({ status: 201, headers: [], body: Buffer.from('{"id":8}') })
})

const posted = (body: object) => ({ method: "POST", url: "/a", body })

test.each([
  ["http://a.example:81/a?b", "GET /a?b"],
  [{ url: "/a", body: { mode: "raw", raw: "left over" } }, "GET /a"],
  [
    { url: "/a", auth: { type: "basic", basic: { username: "ann", password: "pw" } } },
    `GET /a | Authorization: Basic ${btoa("ann:pw")}`,
  ],
  [{ url: "/a", auth: { type: "apikey", apikey: { key: "k", value: "1 2", in: "query" } } }, "GET /a?k=1+2"],
  [
    posted({ mode: "urlencoded", urlencoded: [{ key: "a", value: "b&c" }] }),
    "POST /a | content-type: application/x-www-form-urlencoded | a=b%26c",
  ],
  [
    posted({ mode: "graphql", graphql: { query: "{ a }", variables: '{"n":1}' } }),
    'POST /a | content-type: application/json | {"query":"{ a }","variables":{"n":1}}',
  ],
  [
    posted({ mode: "formdata", formdata: [{ key: "f", type: "file", src: "a.txt" }] }),
    expect.stringMatching(/filename="a.txt".*\r\n\r\nA\r\n/s),
  ],
  [{ url: "/a", auth: { type: "awsv4" } }, "request 1: its kind of authorization signs or negotiates each request"],
  [
    posted({ mode: "raw", raw: '{"a":"//b"/* c */}// {{d}}', options: { raw: { language: "json" } } }),
    'POST /a | content-type: application/json | {"a":"//b"}',
  ],
  [{ url: 7 }, "request 1: its request.url is missing or malformed"],
])("reads %j", async (request, expected) => {
  expect(await read(request)).toEqual([expected])
})

test("does not send a variable that only a script would fill", async () => {
  expect(await read("/orders/{{id}}", { variable: [{ key: "id", value: "" }] })).toEqual([
    "request 1: the variable id has no value (set HARNESS_VAR_id)",
  ])
})
