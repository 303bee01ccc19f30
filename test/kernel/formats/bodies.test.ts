import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { xmlValue } from "../../../src/kernel/formats/xml.ts"
import { toJson } from "../../../src/kernel/value/value.ts"
import { differences, on } from "../../support/compare.ts"
import { SEEDED } from "../../support/json-arbitrary.ts"

const XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
const SOAP = '"http://www.w3.org/2003/05/soap-envelope"'

const cases = (type: string, table: Array<[string, string, string[]]>) =>
  describe(type, () =>
    it.each(table)("%j against %j", (a, b, expected) => expect(differences(a, b, [], type)).toEqual(expected)),
  )

cases("application/soap+xml", [
  ['<s:E xmlns:s="urn:s"><s:B a="1" b="2"/></s:E>', "<E xmlns='urn:s'>\n  <B b='2' a='1'></B><!-- c -->\n</E>", []],
  ['<E xmlns="urn:a"/>', '<E xmlns="urn:b"/>', [".E.@xmlns"]],
  ["<o><n>a&amp;b</n></o>", "<o><n><![CDATA[a&b]]></n></o>", []],
  ["<o><n>5</n><n>6</n></o>", "<o><n>5</n><n>7</n></o>", [".o.n[1]"]],
  ["<o><n> 5</n></o>", "<o><n>5</n></o>", [".o.n"]],
  ["<o><a/><b/></o>", "<o><b/><a/></o>", [".o reordered"]],
  ["<p>a<b/>c</p>", "<p><b/>ac</p>", [".p.#text[0]", ".p.#text[1]"]],
  ["<o>1</o>", '<!DOCTYPE o [<!ENTITY e SYSTEM "file:///none">]><o>&e;</o>', ["body unparseable"]],
  ["<o><n>5</n></o>", "<o><n>5</n><n>6</n></o>", [".o.n[1]"]],
  [`<p ${XHTML}><b>a</b> <i>b</i></p>`, `<p ${XHTML}><b>a</b><i>b</i></p>`, [".p.#text"]],
  ['<p xml:space="preserve"><b/> </p>', '<p xml:space="preserve"><b/></p>', [".p.#text"]],
  [`<a:Value xmlns:a=${SOAP}>a:Sender</a:Value>`, `<b:Value xmlns:b=${SOAP}>b:Sender</b:Value>`, []],
])

it("refuses XML that nests past the limit", () =>
  expect(differences("<o>1</o>", "<o>".repeat(5000), [], "text/xml")).toEqual(["body unparseable"]))

it("reads XML beside its recording as it would alone", () => {
  const text = fc
    .array(
      fc.constantFrom(
        "a",
        "7",
        " ",
        "&amp;",
        "&",
        "]]>",
        "\r",
        "\n",
        "\u0001",
        "😀",
        "<![CDATA[c]]>",
        "<i/>",
        "<!---->",
        "<",
      ),
      { maxLength: 2 },
    )
    .map((pieces) => pieces.join(""))
  const texts = fc.tuple(
    ...Array.from({ length: 4 }, () =>
      fc.oneof({ arbitrary: fc.constantFrom("a", "77"), weight: 4 }, { arbitrary: text, weight: 1 }),
    ),
  )
  const document = ([a, b, c, d]: string[]) => `<o><n>${a}</n><n x="1">${b}</n>${c}<m y="${d}"/></o>`
  let reread = 0
  fc.assert(
    fc.property(texts, texts, (recorded, live) => {
      const value = xmlValue(document(recorded)).traits?.reread?.(document(live))
      if (value !== undefined && ++reread) expect(toJson(value)).toBe(toJson(xmlValue(document(live))))
    }),
    { ...SEEDED, numRuns: 2000 },
  )
  expect(reread).toBeGreaterThan(100)
})

it("takes an XML element that stands once for the first of its repeats", () => {
  const order = (at: number, inner = 1) => `<o><line><at>${at}</at><part><at>${inner}</at></part></line></o>`
  const rules = [on(".o.line[*].at", "ignore")]
  expect(differences(order(1), order(2), rules, "text/xml")).toEqual([])
  expect(differences(order(1), order(1, 2), rules, "text/xml")).toEqual([".o.line.part.at"])
})

cases("application/x-www-form-urlencoded", [
  ["a=x+y&b=1", "b=1&a=x%20y", []],
  ["a=1&a=2", "a=1&a=3", [".a[1]"]],
  ["a=%FF", "a=%FE", [".a"]],
])

cases("application/x-ndjson", [
  ['{"a":1,"b":2}\n{"a":3}\n', '{"b":2,"a":1}\r\n{"a":3.0}', []],
  ['{"a":1}\n', '{"a":1}\n{"a":\n', ["body unparseable"]],
])

cases("text/event-stream", [
  ['data: {"a":1,"b":2}\n\n', ': ping\r\nevent: message\r\ndata:{"b":2,"a":1}\r\n\r\n', []],
  ['data: {"a":1}\n\n', 'data: {"a":2}\n\n', ["[0].data.a"]],
  ["id: 5\n\ndata: 1\n\n", "id: 6\n\ndata: 1\n\n", ["[0].id"]],
  ["data: 1\n\n", "data: 1\n", ["[0].unterminated"]],
  ["data: 1\n\n", "data: 1\n\ndata: 2", ["[1]"]],
])

cases("text/plain", [
  ["rate 1.10", "rate 1.01", ["body"]],
  ["a\nb\nc", "a\nx\nb\nc", [".lines[1]"]],
  ["a\nb", "a\r\nb", [".lines[0]"]],
  ["a\nb", "b\na", [".lines[0]", ".lines[1]"]],
  ['{"a":1}', '{ "a": 1 }', ["body"]],
])

it("lets a rule name a hidden input, a line, or the whole text", () => {
  const form = (token: string, price: number) =>
    `<form>\n<input type="hidden" name="csrf" value="${token}"><b>${price}</b>`
  expect(differences(form("a1", 5), form("b2", 5), [on(".hidden.csrf", "id")], "text/html")).toEqual([])
  expect(differences(form("a1", 5), form("b2", 6), [on(".hidden.csrf", "id")], "text/html")).toEqual([".lines[1]"])
  expect(differences("x\nup 4", "x\nup 9", [on(".lines[1]", "pattern", { match: "^up \\d$" })], "text/plain")).toEqual(
    [],
  )
  expect(differences("up 4", "up 9", [on("", "pattern", { match: "^up \\d$" })], "text/plain")).toEqual([])
})
