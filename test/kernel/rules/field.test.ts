import { FastCheck as fc } from "effect"
import { expect, it } from "vitest"
import { ruleProblem } from "../../../src/kernel/rules/check.ts"
import { formatField, formatSteps, parseField } from "../../../src/kernel/rules/field.ts"
import { routeOf } from "../../../src/kernel/rules/scope.ts"
import { SEEDED } from "../../support/json-arbitrary.ts"

it("reads back any field that it writes", () => {
  const step = fc.oneof(fc.nat(), fc.string(), fc.string({ unit: "binary" }), fc.constantFrom("*", "a.b", "'", "\\n"))
  fc.assert(
    fc.property(fc.array(step, { minLength: 1 }), (path) => {
      expect(parseField(formatField(path))).toEqual(path.map((at) => ({ at })))
    }),
    SEEDED,
  )
})

it("writes wildcards and header names in one way", () => {
  expect(formatSteps(parseField('response.body["a"][*].*..b')!)).toBe("response.body.a[*].*..b")
  expect(formatSteps(parseField("response.headers.X-Hint")!)).toBe("response.headers.x-hint")
})

it.each(["", "response.", "response.body[", "response.body[x]", "response...a", "response body"])(
  "refuses %j",
  (field) => {
    expect(parseField(field)).toBeUndefined()
  },
)

it.each([
  "response.status",
  "response",
  "response.*",
  "..status",
  "response.body",
  "response.body.*",
  "response.body[*]",
  "response..body",
  "response.body.lines[*]",
  "events",
])("refuses to ignore %s", (field) => expect(ruleProblem({ field, kind: "ignore" })).toBeDefined())

it("lets a scope narrow an ignored body, and never a status", () => {
  expect(ruleProblem({ field: "response.body", kind: "ignore", when: "GET /health" })).toBeUndefined()
  expect(ruleProblem({ field: "response.body", kind: "ignore", when: "/**" })).toBeDefined()
  expect(ruleProblem({ field: "response.status", kind: "tolerance", within: "99", when: "GET /health" })).toBeDefined()
})

it("tells a route from the values in it", () => {
  expect(routeOf("GET", "/api/v1/products/blue-shirt/reviews/7?page=2")).toBe("GET /api/v1/products/:id/reviews/:id")
})
