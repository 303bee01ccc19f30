import { expect, test } from "vitest"
import {
  decisionJson,
  decisionPath,
  declaredScopeOf,
  inScope,
  isDeclaredFlip,
} from "../../../src/kernel/judge/declared.ts"
import { NO_BODY } from "../../../src/kernel/model/exchange.ts"

const observed = (text: string) => ({ response: { status: 200, headers: [], body: { kind: "text", text } as const } })
const [ADMIT, OTHER, REJECT] = [decisionJson("[]"), decisionJson("[1]"), decisionJson(null)]

const declared = (scope: Array<string | RegExp>, id: string, old: string, next: string, method = "DECIDE") => {
  const request = { method, path: decisionPath(id), headers: [], body: NO_BODY }
  const fixture = {
    id: "fx",
    class: "c",
    request,
    observed: observed(old),
    masks: [],
    retention: "non-sensitive",
  } as const
  return isDeclaredFlip(JSON.parse(JSON.stringify(declaredScopeOf(scope))))(fixture, observed(next))
}

test("a flip either way is declared by an exact id or an expression", () => {
  expect(declared(["a/é"], "a/é", ADMIT, REJECT)).toBe(true)
  expect(declared([/^A/i], "a/é", REJECT, ADMIT)).toBe(true)
})

test.each([
  ["an empty scope", [], "a", ADMIT, REJECT],
  ["a part of the id", ["a"], "ab", ADMIT, REJECT],
  ["different effects", ["a"], "a", ADMIT, OTHER],
  ["no change", ["a"], "a", REJECT, REJECT],
  ["an answer that is no decision", ["a"], "a", ADMIT, "{}"],
  ["a masked id", [/^m/], `masked_email_${"a".repeat(20)}`, ADMIT, REJECT],
])("nothing is declared with %s", (_, scope, id, old, next) => {
  expect(declared(scope, id, old, next)).toBe(false)
})

test("an HTTP answer that looks like a decision is not one", () => {
  expect(declared(["a"], "a", ADMIT, REJECT, "GET")).toBe(false)
})

test.each([/a/g, /a/y])("%s remembers nothing between ids", (pattern) => {
  expect(["a1", "a2", "b", "a3"].map(inScope(declaredScopeOf([pattern])))).toEqual([true, true, false, true])
})
