import { FastCheck as fc } from "effect"
import { expect, it } from "vitest"
import { inFixture, matcherOf } from "../../../src/evidence/retention/subject.ts"
import { fixtureAt } from "../../support/fixture-sets.ts"

it.each([
  ["acct-1007", "/accounts/ACCT-1007/orders"],
  ["acct-1007", "invoice_acct-1007.pdf"],
  ["acct-1007", String.raw`"first line\nacct-1007"`],
  ["acct-1007", "/search?q=for%20acct%2D1007"],
  ["1007", '{"id":1007,"a":1}'],
  ["1007", "customer 1007."],
  ["ann+shop@example.com", "?next=%2Fme%3Fto%3Dann%252Bshop%2540example.com"],
  ["Zoë O'Neil", "<name>ZO&#xCB; O&apos;Neil</name>"],
  ["Zoë O'Neil", "name=Zoe%CC%88+O%27Neil"],
  ["山田太郎", "こんにちは山田太郎さん"],
  ["4111 1111 1111 1111", '"4111-1111-1111-1111"'],
  ["+442071838750", "call +44 (20) 7183 8750"],
  ["anyone", "xmasked_email_tokentokentokentokenx"],
])("finds %s in %s", (subject, text) =>
  expect(matcherOf(subject, ["masked_email_tokentokentokentoken"])(text)).toBe(true),
)

it.each([
  ["acct-1007", "acct-10071 subacct-1007"],
  ["1007", "10.1007 1007.50 9f2e-1007-4c 21007"],
  ["ann@example.com", "jo.ann@example.com joann@example.com ann@example.com.au"],
  ["a.c.*", "abcde"],
])("does not find %s in %s", (subject, text) => expect(matcherOf(subject, [])(text)).toBe(false))

it("finds any value in JSON, in JSON inside JSON, in a URL and in a form", () => {
  const subjects = fc.string({ unit: "grapheme", minLength: 3 }).filter((text) => !/^[ ().+\d-]*$/.test(text))
  const found = fc.property(subjects, (value) => {
    const json = JSON.stringify({ value })
    const ascii = json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    const texts = [json, ascii, JSON.stringify(ascii), `/${encodeURIComponent(value)}`, new URLSearchParams({ value })]
    return texts.map(String).every(matcherOf(value, []))
  })
  fc.assert(found, { seed: 1, numRuns: 100 })
})

it("looks in effects, parts and kept bytes, but not in a status or a length", () => {
  const holds = matcherOf("200", [])
  const none = { kind: "text", text: "" }
  const having = (more: object, effects = []) =>
    inFixture(
      holds,
      fixtureAt("/", "", { observed: { response: { status: 200, headers: [], body: none, ...more }, effects } })
        .fixture,
    )
  const bytes = { kind: "binary", digest: "", base64: btoa("\0\u0001 200 \0") }
  expect(having({ headers: [["Content-Length", "200"]] })).toBe(false)
  expect(having({ headers: [["Location", "/users/200"]] })).toBe(true)
  expect(having({ body: { kind: "parts", parts: [{ headers: [], body: bytes }] } })).toBe(true)
  expect(having({}, [{ channel: "rows", name: "users", attributes: '{"id":200}' }])).toBe(true)
})
