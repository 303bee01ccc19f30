import { describe, expect, it } from "vitest"
import { compared, differences, observed, on, summarized } from "../../support/compare.ts"

const [A, B, C] = ["aaaaaaaa-1", "bbbbbbbb-2", "cccccccc-3"]

describe("timestamp", () => {
  const at = (a: unknown, b: unknown, within?: string) =>
    differences({ t: a }, { t: b }, [on(".t", "timestamp", { within })]).length === 0

  it("takes any two of one format, whatever their fractions", () => {
    expect([at("2031-01-01T00:00:00.120Z", "2032-05-05T05:05:05Z"), at(1900000000, 1900000555)]).toEqual([true, true])
  })

  it.each([null, "soon", 1900000000, "2032-05-05", "2032-05-05 05:05:05", "2032-05-05T05:05:05"])(
    "still refuses %j",
    (live) => {
      expect(at("2031-01-01T00:00:00Z", live)).toBe(false)
    },
  )

  it("holds them to --within, at its very edge", () => {
    expect(["00:00:02Z", "00:00:02.001Z"].map((time) => at("2031-01-01T00:00:00Z", `2031-01-01T${time}`, "2"))).toEqual(
      [true, false],
    )
  })
})

describe("id", () => {
  const rules = [on("..id", "id")]

  it("wants one renaming, one to one, even where the text is identical", () => {
    expect(differences({ id: A, o: { id: A } }, { id: B, o: { id: B } }, rules)).toEqual([])
    expect(differences({ id: A, o: { id: A } }, { id: B, o: { id: A } }, rules)).toEqual([".o.id"])
    expect(differences({ id: A, o: { id: B } }, { id: C, o: { id: C } }, rules)).toEqual([".o.id"])
  })

  it.each([null, "", 7, {}, "undefined", "00000000-0000-0000-0000-000000000000"])("refuses %j for a string", (live) =>
    expect(differences({ id: A }, { id: live }, rules)).toEqual([".id"]),
  )

  it("reaches URLs, before the id or after it, and nothing else in them", () => {
    const order = (id: unknown, link: string) => ({ link, id })
    expect(differences(order(5, "/users/5/orders/5.json"), order(6, "/users/5/orders/6.json"), rules)).toEqual([])
    expect(differences(order(A, `/o?after=${A}`), order(B, `/o?after=${B}`), rules)).toEqual([])
    expect(differences(order(5, "1/5/2031"), order(6, "1/6/2031"), rules)).toEqual([".link"])
    expect(differences(order(5, "/o?page=5"), order(6, "/o?page=6"), rules)).toEqual([".link"])
    expect(differences(order(A, `/orders/${A}`), order(B, `/carts/${B}`), rules)).toEqual([".link"])
  })

  it("on a Location, pairs the ids in it and checks the rest", () => {
    const moved = (to: string) => observed({}, "application/json", [["Location", to]])
    const fields = (to: string) =>
      summarized(compared(moved("/v1/orders/41"), moved(to), [{ field: "response.headers.Location", kind: "id" }]))
    expect(
      [fields("/v1/orders/97"), fields("/v2/orders/97"), fields("/v1/carts/97"), fields("/error")].map(
        ({ length }) => length,
      ),
    ).toEqual([0, 1, 1, 1])
  })

  it("catches a URL that keeps an id which the answer renamed", () => {
    expect(differences({ self: `/p/${A}`, id: A }, { self: `/p/${A}`, id: B }, rules)).toEqual([".self"])
    const fields = (link: string) =>
      summarized(compared(observed({ id: 1, link }), observed({ id: 7, link }), rules, "/orders"))
    expect(["/orders/1", "/customers/1"].map(fields)).toEqual([[".link"], []])
  })

  it("on a URL, renames neither a page size nor what the request's path names", () => {
    const count = (recorded: string, live: string) =>
      compared(observed({ next: recorded }), observed({ next: live }), [on(".next", "id")], "/users/5/orders").length
    expect(count(`/o?cursor=${A}&limit=20`, `/o?cursor=${B}&limit=20`)).toBe(0)
    expect(count(`/o?cursor=${A}&limit=20`, `/o?cursor=${B}&limit=50`)).toBe(1)
    expect(count("/users/5/orders/41", "/users/5/orders/97")).toBe(0)
    expect(count("/users/5/orders/41", "/users/6/orders/97")).toBe(1)
  })

  it("follows an id that is a key", () => {
    const body = (id: string, key: string, n: number) => ({ by: { [key]: n }, id })
    expect(
      [body(B, B, 1), body(B, B, 2), body(B, C, 1)].map((live) => differences(body(A, A, 1), live, rules).length),
    ).toEqual([0, 1, 2])
  })

  it("holds many ids to one renaming", () => {
    const rows = (from: number, last: number) => [
      ...Array.from({ length: 20 }, (_, n) => ({ id: from + n })),
      { id: last },
    ]
    expect([103, 104].map((last) => differences(rows(0, 3), rows(100, last), rules))).toEqual([[], ["[20].id"]])
  })

  it("on a cookie, leaves its attributes checked", () => {
    const setting = (cookie: string) => observed({}, "application/json", [["Set-Cookie", cookie]])
    const fields = (cookie: string) =>
      summarized(compared(setting("sid=a; Secure"), setting(cookie), [{ field: "response.cookies.sid", kind: "id" }]))
    expect(["sid=b; secure", "sid=b", "sid=a"].map(fields)).toEqual([
      [],
      ["response.cookies.sid.secure"],
      ["response.cookies.sid.secure"],
    ])
  })

  it("does not let an answer rename the id that the request asked for", () => {
    expect(summarized(compared(observed({ id: 5 }), observed({ id: 6 }), rules, "/orders/5"))).toEqual([".id"])
  })
})

describe("unordered", () => {
  it("pairs by key, and names what is missing or added", () => {
    const rules = [on("", "unordered", { key: "sku" })]
    expect(
      differences(
        [
          { sku: "a", n: 1 },
          { sku: "b", n: 2 },
        ],
        [
          { sku: "b", n: 3 },
          { sku: "a", n: 1 },
        ],
        rules,
      ),
    ).toEqual(["[1].n"])
    expect(differences([{ sku: "a" }], [{ sku: "c" }], rules)).toEqual(["[0]", "[1]"])
  })

  it("matches elements whose own fields are under rules", () => {
    const rules = [on("", "unordered"), on("[*].t", "timestamp"), on("[*].id", "id")]
    const row = (id: string, n: number, t: number) => ({ href: `/r/${id}`, id, n, t: 1900000000 + t })
    expect(differences([row(A, 1, 1), row(B, 2, 2)], [row(C, 2, 7), row(A, 1, 8)], rules)).toEqual([])
  })

  it("tells look-alikes apart by an id that is paired later in the body", () => {
    const rules = [on(".all", "unordered"), on(".all[*]", "id"), on(".best", "id")]
    expect(differences({ all: ["a1", "a2"], best: "a1" }, { all: ["b2", "b1"], best: "b1" }, rules)).toEqual([])
    expect(differences({ all: ["a1", "a2"], best: "a1" }, { all: ["b2", "b1"], best: "b3" }, rules)).not.toEqual([])
  })

  it("finds a pairing within tolerance where a greedy one fails", () => {
    const rules = [on("", "unordered"), on("[*].*", "tolerance", { within: "0.1" })]
    expect(differences([{ x: 1.1 }, { x: 1.0 }], [{ x: 1.1 }, { x: 1.2 }], rules)).toEqual([])
    expect(
      differences(
        [
          { x: 1.0, y: 5 },
          { x: 1.05, y: 9 },
        ],
        [
          { x: 1.0, y: 9 },
          { x: 1.05, y: 5 },
        ],
        rules,
      ),
    ).toEqual([])
  })
})

describe("the other kinds", () => {
  it("measures a tolerance in exact decimals, in text too", () => {
    const rules = [on(".n", "tolerance", { within: "0.1" })]
    expect(differences('{"n":0.7}', '{"n":0.8}', rules)).toEqual([])
    expect(differences('{"n":0.7}', '{"n":0.80000000000000000001}', rules)).toEqual([".n"])
    expect(differences('{"n":1}', '{"n":1e999999999}', rules)).toEqual([".n"])
    expect(differences("<n>1.00</n>", "<n>1.05</n>", rules, "text/xml")).toEqual([])
  })

  it("keeps a missing field and a changed type checked under a pattern", () => {
    const rules = [on(".n", "pattern", { match: "^\\d+$" })]
    expect([{ n: 2 }, { n: "2" }, {}].map((live) => differences({ n: 1 }, live, rules))).toEqual([[], [".n"], [".n"]])
  })

  it("keeps the text around a noise group checked", () => {
    const rules = [on(".m", "pattern", { match: "(?<noise>(?<=in )\\d+(?=ms))" })]
    const fields = (m: string) => differences({ m: "Paid 42 in 7ms" }, { m }, rules)
    expect(["Paid 42 in 118ms", "Paid 43 in 7ms", "Paid 42 in ms"].map(fields)).toEqual([[], [".m"], [".m"]])
  })

  it("takes only null for absent", () => {
    const rules = [on(".n", "null-as-absent")]
    expect([
      differences({}, { n: null }, rules),
      differences({}, { n: 0 }, rules),
      differences({ n: null }, { n: "" }, rules),
    ]).toEqual([[], [".n"], [".n"]])
  })

  it("takes XML's nil for null", () => {
    const nil = '<o><a/><n xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:nil="true"/></o>'
    const fields = (live: string) => differences(nil, live, [on(".o.n", "null-as-absent")], "text/xml")
    expect(["<o><a/></o>", "<o><a/><n/></o>"].map(fields)).toEqual([[], [".o.n"]])
  })

  it("applies a scoped rule only in its scope", () => {
    const fields = (when: string) =>
      summarized(compared(observed({ n: 1 }), observed({ n: 2 }), [on(".n", "ignore", { when })], "/orders/7?x=1"))
        .length
    expect(["GET /orders/:id 2xx", "/orders/**", "POST", "/orders", "404"].map(fields)).toEqual([0, 0, 1, 1, 1])
  })
})
