import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { LIMITS } from "../../../src/kernel/model/limits.ts"
import { RULE_KINDS } from "../../../src/kernel/model/rule.ts"
import { compared, differences, observed, on, summarized } from "../../support/compare.ts"
import { choices, mutate, SEEDED, spell, tree } from "../../support/json-arbitrary.ts"

describe("for any value", () => {
  it("finds no difference between two spellings", () => {
    fc.assert(
      fc.property(tree, choices, choices, (node, one, other) => {
        expect(differences(spell(node, one), spell(node, other))).toEqual([])
      }),
      SEEDED,
    )
  })

  it("finds any single change", () => {
    fc.assert(
      fc.property(tree, choices, choices, (node, where, how) => {
        expect(differences(spell(node), spell(mutate(node, where), how))).not.toEqual([])
      }),
      SEEDED,
    )
  })

  it("finds any single change among shuffled elements, and none without one", () => {
    fc.assert(
      fc.property(fc.array(tree, { minLength: 1, maxLength: 6 }), choices, (items, choose) => {
        const shuffled = items.toSorted(() => choose() - 2.5)
        const rules = [on("", "unordered")]
        expect(differences(spell({ items }), spell({ items: shuffled }, choose), rules)).toEqual([])
        expect(differences(spell({ items }), spell(mutate({ items: shuffled }, choose)), rules)).not.toEqual([])
      }),
      SEEDED,
    )
  })

  it("never throws, and gives the same answer twice", () => {
    const types = [
      "application/json",
      "text/xml",
      "text/html",
      "text/plain",
      "application/x-ndjson",
      "text/event-stream",
      "application/x-www-form-urlencoded",
    ]
    const junk = fc.array(
      fc.constantFrom(
        "<a>",
        "</a>",
        "<b x='1'/>",
        "data: 1\n",
        "\n",
        "a=%",
        "&",
        "[",
        "]",
        "{",
        '"',
        "1e999999999",
        "/",
        "\ud800",
      ),
      { maxLength: 8 },
    )
    const body = fc.oneof(
      tree.map((node) => spell(node)),
      junk.map((pieces) => pieces.join("")),
    )
    const rule = fc.record({ field: fc.constantFrom("", ".*", "[*].*", "..a"), kind: fc.constantFrom(...RULE_KINDS) })
    fc.assert(
      fc.property(body, body, fc.constantFrom(...types), fc.array(rule, { maxLength: 3 }), (a, b, type, rules) => {
        const specs = rules.map(({ field, kind }) => on(field, kind, { within: "1", match: "^a" }))
        expect(differences(a, b, specs, type)).toEqual(differences(a, b, specs, type))
        expect(differences(a, a, specs, type)).toEqual([])
      }),
      { ...SEEDED, numRuns: 1000 },
    )
  })
})

describe("with no rules", () => {
  it.each([
    ['{"n":9007199254740993}', '{"n":9007199254740992}', [".n"]],
    ['{"n":1e400}', '{"n":10e399}', []],
    ['{"n":-0}', '{"n":0.0}', []],
    ['{"n":7}', '{"n":"7"}', [".n"]],
    ['{"a":null}', "{}", [".a"]],
    ['{"a":1}', '{"a":1,"a":1}', [".a"]],
    ['{"a":[]}', '{"a":{}}', [".a"]],
    ['{"it\'s.x":1}', '{"it\'s.x":2}', ["['it\\'s.x']"]],
    ["[1,2,3]", "[3,1,2]", ["body reordered"]],
    ["[1,2,3]", "[2,3,4]", ["[0]", "[1]", "[2]"]],
    [
      '[{"id":1,"t":[1,2]},{"id":2,"t":[]}]',
      '[{"id":2,"t":[]},{"id":1,"t":[2,1]}]',
      ["body reordered", "[0].t reordered"],
    ],
    ['[{"id":1,"n":5},{"id":2,"n":6}]', '[{"id":1,"n":6},{"id":2,"n":5}]', ["[0].n", "[1].n"]],
    ['"2031-03-01T12:00:00Z"', '"2031-03-01T13:00:00+01:00"', ["body respelled"]],
    ['{"a":1}', '{"a":', ["body unparseable"]],
    ['{"a":1}', "", ["body"]],
    ['""', "", ["body"]],
  ])("%s against %s", (a, b, expected) => expect(differences(a, b)).toEqual(expected))

  it("compares down to the nesting limit", () => {
    const nested = (leaf: number) => `${"[0,".repeat(LIMITS.nesting)}${leaf}${"]".repeat(LIMITS.nesting)}`
    expect(differences(nested(1), nested(2), [on("..x", "id")])).toHaveLength(1)
    expect(differences(nested(1), nested(2), [on("", "unordered")])).toHaveLength(1)
  })

  it("lists status, then headers, then cookies, then the body", () => {
    const live = observed({ a: 2 }, "application/json", [
      ["Set-Cookie", "s=2"],
      ["X-Total", "2"],
    ])
    const recorded = observed({ a: 1 }, "Application/JSON; charset=utf-8", [
      ["x-total", "1"],
      ["set-cookie", "s=1; HttpOnly"],
      ["Date", "x"],
    ])
    expect(summarized(compared(recorded, { response: { ...live.response, status: 500 } }))).toEqual([
      "response.status",
      "response.headers.x-total",
      "response.cookies.s",
      "response.cookies.s.httponly",
      ".a",
    ])
  })

  it("shows the place where two long values part", () => {
    const [difference] = compared(observed({ a: `${"x".repeat(9000)}1` }), observed({ a: `${"x".repeat(9000)}2` }))
    expect(difference!.candidate).toMatch(/^"…x{80}2/)
  })
})

describe("side effects", () => {
  const withEvents = (...events: Array<[lane: number, key: string, n: number]>) => ({
    ...observed({}),
    effects: events.map(([lane, key, n]) => ({
      channel: "events" as const,
      name: "order.created",
      lane,
      attributes: JSON.stringify({ key }),
      body: { kind: "text" as const, text: JSON.stringify({ n }) },
    })),
  })
  const recorded = withEvents([0, "a", 1], [1, "b", 2], [0, "a", 3])

  it("may interleave across keys", () => {
    expect(compared(recorded, withEvents([0, "b", 2], [1, "a", 1], [1, "a", 3]))).toEqual([])
  })

  it("keep their order within a key that is the step's only one", () => {
    const live = withEvents([0, "a", 2], [0, "a", 1])
    expect(compared(withEvents([0, "a", 1], [0, "a", 2]), live).map(({ nature }) => nature)).toEqual([
      "changed",
      "changed",
    ])
  })

  it("may not change order within a key, go missing or come twice", () => {
    const fields = (live: typeof recorded) => summarized(compared(recorded, live))
    expect(fields(withEvents([0, "a", 3], [1, "b", 2], [0, "a", 1]))).toContain("events['order.created'][0].body.n")
    expect(fields(withEvents([0, "a", 1], [0, "a", 3]))).toEqual(["events['order.created'][1]"])
    expect(fields(withEvents([0, "a", 1], [1, "b", 2], [1, "b", 2], [0, "a", 3]))).toEqual([
      "events['order.created'][3]",
    ])
    expect(fields(withEvents())).toHaveLength(3)
  })
})
