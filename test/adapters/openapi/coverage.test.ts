import { Effect, Stream } from "effect"
import { expect, test } from "vitest"
import { openApiCoverage } from "../../../src/adapters/openapi/coverage.ts"
import { sample, saved } from "../traffic/reading.ts"

const coverage = (file: string, ...lines: string[]) => {
  const seen = lines
    .map((line) => line.split(" "))
    .map(([method, path, status]) => ({ method: method!, path: path!, status: Number(status) }))
  return openApiCoverage(file, Stream.fromIterable(seen))
}
const shop = (...lines: string[]) => Effect.runPromise(coverage(sample("openapi.yaml"), ...lines))

test("one happy path leaves its other statuses and the other operations uncovered", async () => {
  expect(await shop("GET /api/items/7?x=/a 200", "GET /api/orders 405", "GET /api/items/ 404")).toEqual({
    operations: 3,
    covered: 0,
    gaps: [
      { operation: "GET /items/{id}", statuses: ["404", "5XX"], exercised: true },
      { operation: "GET /items/new", statuses: ["200"], exercised: false },
      { operation: "POST /orders", statuses: ["201", "default"], exercised: false },
    ],
  })
})

test("a literal path wins over a template, and a status counts for its most exact entry", async () => {
  expect((await shop("GET /items/n%65w 200", "POST /orders 201")).gaps).toEqual([
    { operation: "GET /items/{id}", statuses: ["200", "404", "5XX"], exercised: false },
    { operation: "POST /orders", statuses: ["default"], exercised: true },
  ])
})

test("ranges and default are covered by any status that falls to them", async () => {
  const all = [
    "GET /items/1 200",
    "GET /items/2 404",
    "GET /items/3 503",
    "GET /items/new 200",
    "POST /orders 201",
    "POST /orders 422",
  ]
  expect(await shop(...all)).toEqual({ operations: 3, covered: 3, gaps: [] })
})

test("a path that could not be read is a gap", async () => {
  const file = saved("api.json", { openapi: "3.0.0", paths: { "/{id}.json": { get: {} }, "/b": { $ref: "#/none" } } })
  expect((await Effect.runPromise(coverage(file, "GET /7.json 200"))).gaps).toEqual([
    { operation: "* /b", statuses: [], exercised: false },
  ])
})

test("refuses another kind of file", async () => {
  expect((await Effect.runPromise(Effect.flip(coverage(sample("shop.har"))))).message).toContain(
    "is not an OpenAPI document",
  )
})
