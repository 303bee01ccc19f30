import { expect, test } from "vitest"
import { serve } from "../../support/servers.ts"
import { requests, sample, saved } from "../traffic/reading.ts"

const read = (paths: object, beside = {}) => requests(saved("api.json", { openapi: "3.1.0", paths }, beside))
const withParameter = (parameter: object) =>
  read({ "/a": { get: { parameters: [{ name: "p", in: "query", ...parameter }] } } })

test("makes requests of the examples alone, with numbers and dates as they are spelled", async () => {
  expect(await requests(sample("openapi.yaml"))).toEqual([
    "GET /api/items/9007199254740993?since=2027-01-02",
    "GET /api/items/new",
    'POST /api/orders | content-type: application/json | {"cents":1.50}',
  ])
  const json =
    '{"openapi":"3.0.0","paths":{"/{n}":{"get":{"parameters":[{"name":"n","in":"path","example":9007199254740993}]}}}}'
  expect(await requests(saved("api.json", json))).toEqual(["GET /9007199254740993"])
})

test.each([
  [{ example: ["a b", 2] }, ["GET /a?p=a%20b&p=2"]],
  [{ example: [1, 2], explode: false }, ["GET /a?p=1,2"]],
  [{ example: { k: 1 }, style: "deepObject" }, ["GET /a?p[k]=1"]],
  [{ content: { "application/json": { example: { k: 1 } } } }, ["GET /a?p=%7B%22k%22%3A1%7D"]],
  [{ examples: { low: { value: 0 }, off: { value: false } } }, ["GET /a?p=0", "GET /a?p=false"]],
  [{ in: "header", required: true, schema: { enum: ["x", "y"] } }, ["GET /a | p: x"]],
  [{ required: true, schema: { type: "string" } }, ["GET /a: its parameter p has no example (set HARNESS_VAR_p)"]],
])("writes the parameter %j", async (parameter, expected) => {
  expect(await withParameter(parameter)).toEqual(expected)
})

test("reads Swagger 2", async () => {
  const paths = {
    "/a": { post: { parameters: [{ in: "body", name: "b", schema: { example: { n: 1 } } }] } },
    "/b": {
      post: {
        parameters: [
          { in: "formData", name: "n", "x-example": 1 },
          { in: "query", name: "q", "x-example": [1, 2] },
        ],
      },
    },
  }
  expect(await requests(saved("api.json", { swagger: "2.0", basePath: "/v1/", paths }))).toEqual([
    'POST /v1/a | content-type: application/json | {"n":1}',
    "POST /v1/b?q=1,2 | content-type: application/x-www-form-urlencoded | n=1",
  ])
})

test("follows a $ref to a file beside it, and none to a server or a file elsewhere", async () => {
  const parameter = { name: "p", in: "query", example: 1 }
  const server = await serve({ body: JSON.stringify(parameter) })
  const refs = ["shared%20parts.yaml#/p", `${server.url}/p.json`, saved("p.json", parameter), "#/none"]
  const paths = Object.fromEntries(refs.map(($ref, at) => [`/${at}`, { get: { parameters: [{ $ref }] } }]))
  const beside = { "shared parts.yaml": "p: { name: p, in: query, example: 1.0 }" }
  expect(await read({ ...paths, "/far": { $ref: `${server.url}/far.json` } }, beside)).toEqual([
    "GET /0?p=1.0",
    ...["GET /1", "GET /2", "GET /3", "/far"].map((place) => `${place}: it depends on a $ref that is remote or broken`),
  ])
  expect(server.seen).toEqual([])
})

test("skips an example that aliases blow up", async () => {
  const levels = Array.from({ length: 30 }, (_, at) => `x-${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join("\n")
  const text = `openapi: 3.0.0\nx-0: &a0 [1]\n${levels}\npaths: { /a: { put: { requestBody: { content: { application/json: { example: *a30 } } } } } }`
  expect(await requests(saved("api.yaml", text))).toEqual(["PUT /a: its example is too large, or holds itself"])
})
