import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { NO_SECRETS } from "../../../src/kernel/model/raw.ts"
import { holdsToken } from "../../../src/kernel/model/token.ts"
import { makeScanner } from "../../../src/lab/masking/scanner.ts"
import { maskingWith, numbered, textOf } from "../../support/masking.ts"
import { leaksIn, plantedExchange } from "../../support/planting.ts"

const seeded = (numRuns: number) => ({ seed: 20, numRuns, endOnFailure: true })
const { masking, record } = maskingWith()

describe("secrets planted at random places in every format", () => {
  it("stand nowhere in the fixture", () => {
    fc.assert(
      fc.property(plantedExchange, ({ request, response, secrets }) => {
        const stored = JSON.stringify(record(response, request).fixture)
        expect(leaksIn(stored, secrets)).toEqual([])
      }),
      seeded(400),
    )
  })

  it("are masked in an answer exactly as in the recording, and leave nothing for a scan", () => {
    const scanner = makeScanner()
    fc.assert(
      fc.property(plantedExchange, ({ request, response }) => {
        const { fixture, answer } = record(response, request)
        expect(answer(response)).toBe(fixture.observed)
        expect(scanner.fixture(fixture)).toEqual([])
      }),
      seeded(150),
    )
  })

  it("cannot be imitated by serving the fixture's own text", () => {
    fc.assert(
      fc.property(plantedExchange, ({ request, response }) => {
        const { fixture, answer } = record(response, request)
        const { headers, body } = masking.encode({ ...fixture.request, ...fixture.observed.response }).request
        const copied = JSON.stringify(answer({ headers: [...headers], body }))
        expect([...record(response, request).secrets.keys()].filter((token) => copied.includes(token))).toEqual([])
      }),
      seeded(150),
    )
  })
})

const key = fc.constantFrom(
  ...["id", "name", "email", "value", "key", "type", "note", "customer", "address", "city", "token", "total", "card"],
  "a@mail.example",
)
const scalar = fc.constantFrom<unknown>(
  ...[null, true, "", 7, 1.5, 4539148803436467, "4539148803436467", "password", "Ines Varga", "Oslo", "walnut lamp"],
  ...["tk_7Hq2mXw9LbV4", "was tk_7Hq2mXw9LbV4", "Bearer tk_7Hq2mXw9LbV4", "ines@mail.example", "2031-03-01T00:00:00Z"],
  ...['{"name":"Ines Varga","pin":1}', "/find?email=x&q=Ines+Varga", "48 Larch Road, Springfield"],
)
const { document } = fc.letrec<{ document: unknown; any: unknown }>((tie) => ({
  document: fc.dictionary(key, tie("any"), { minKeys: 1, maxKeys: 5, noNullPrototype: true }),
  any: fc.oneof({ maxDepth: 3 }, scalar, scalar, tie("document"), fc.array(tie("any"), { maxLength: 3 })),
}))
const mapScalars = (value: unknown, change: (value: unknown) => unknown) =>
  JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "object" && item !== null ? item : change(item)))
const reversed = (value: unknown) =>
  JSON.stringify(
    value,
    (_, item) => (item?.constructor === Object ? Object.fromEntries(Object.entries(item).reverse()) : item),
    1,
  )

describe("an answer in JSON", () => {
  it("is masked alike by the search of what changed and by the search of everything", () => {
    const changes = fc.infiniteStream(fc.option(scalar, { freq: 2, nil: undefined }))
    fc.assert(
      fc.property(document, changes, (body, stream) => {
        const { answer } = record({ body })
        const live = JSON.stringify(mapScalars(body, (old) => stream.next().value ?? old))
        // A leading space keeps the texts from being aligned.
        const whole = textOf(answer({ type: "application/json", body: ` ${live}` }))
        expect(` ${textOf(answer({ type: "application/json", body: live }))}`).toBe(whole)
      }),
      seeded(600),
    )
  })

  it("is masked alike in any key order and with any white space", () => {
    fc.assert(
      fc.property(document, (body) => {
        const { answer, text } = record({ body })
        const exact = (json: string) => JSON.parse(json.replace(/(7\d{23})e-777/g, "$1"))
        expect(exact(textOf(answer({ type: "application/json", body: reversed(body) })))).toEqual(exact(text))
      }),
      seeded(400),
    )
  })
})

describe("tokens", () => {
  const tokenOf = (password: string) => JSON.parse(record({ body: { password } }).text).password

  it("are equal exactly when their values are", () => {
    const value = fc.string({
      unit: fc.constantFrom("a", "A", "é", "e\u0301", "\ud800", "\ud801", "%41"),
      maxLength: 2,
    })
    fc.assert(
      fc.property(value, value, (a, b) => (tokenOf(a) === tokenOf(b)) === (a === b)),
      seeded(500),
    )
  })

  it("are all that masking puts into any text", () => {
    const piece = fc.constantFrom(
      ...[
        ..."{}[]<>\"'=:&%\\/?;, \n",
        "<a",
        "</a>",
        "<![CDATA[",
        "]]>",
        "<!--",
        "%4",
        "%40",
        "&amp;",
        "\\u00",
        "data:",
      ],
      ...[
        "password",
        "email",
        "cookie",
        "name",
        "value",
        "x",
        "a@mail.example",
        "4539148803436467",
        "http://",
        "Bearer ",
        "tk_7Hq2mXw9",
      ],
    )
    const type = fc.constantFrom(
      ...["application/json", "text/xml", "text/html", "text/plain", "text/csv", "text/event-stream"],
      ...["application/x-ndjson", "application/x-www-form-urlencoded"],
    )
    fc.assert(
      fc.property(type, fc.array(piece, { maxLength: 14, size: "max" }), (type, pieces) => {
        const body = pieces.join("")
        const { text, answer, observed } = record({ type, body })
        const literal = (part: string) => part.replace(/\W/g, "\\$&").replaceAll("\\\n", "\\n")
        const kept = numbered(text).split(/[<#]\d+>?/)
        if (!/CDATA|data:/.test(body)) expect(body).toMatch(new RegExp(`^${kept.map(literal).join("[^]+")}$`))
        expect(answer({ type, body }, NO_SECRETS)).toBe(observed)
      }),
      seeded(1500),
    )
  })
})

describe("noise", () => {
  const between = (min: bigint, max: bigint) => fc.noBias(fc.bigInt(min, max)).map(String)
  const hex = (length: number) =>
    between(0n, 16n ** BigInt(length) - 1n).map((n) => BigInt(n).toString(16).padStart(length, "0"))
  const instant = between(1_500_000_000_000n, 2_200_000_000_000n).map((ms) => new Date(Number(ms)))
  const noise = fc.oneof(
    fc.noBias(fc.uuid()),
    fc.noBias(fc.uuid()).map((id) => id.toUpperCase().replace(/[A-F]/g, "4")),
    fc.noBias(fc.ulid()),
    ...[24, 32, 40, 64].map(hex),
    fc.tuple(hex(32), hex(16)).map(([trace, span]) => `00-${trace}-${span}-01`),
    ...[0n, 3n, 6n, 9n].map((zeros) => between(1_500_000_000n * 10n ** zeros, 2_200_000_000n * 10n ** zeros)),
    between(10n ** 17n, 2n ** 63n),
    between(4n * 10n ** 12n, 5n * 10n ** 12n),
    between(10n ** 15n, 10n ** 16n).map((fraction) => `0.${fraction}`),
    instant.map((at) => at.toISOString()),
    instant.map((at) => at.toISOString().replace("Z", "+05:30")),
    instant.map((at) => at.toUTCString()),
    instant.map((at) => at.toISOString().replace(/\D/g, "")),
    fc.array(fc.nat(19), { minLength: 3, maxLength: 4 }).map(([major, ...rest]) => [major! % 10, ...rest].join(".")),
    fc.tuple(fc.nat(140), fc.nat(250)).map(([major, build]) => `Chrome/${major}.0.${build}.12`),
    fc.noBias(fc.uint8Array({ minLength: 24, maxLength: 24 })).map((bytes) => Buffer.from(bytes).toString("base64")),
    between(1n, 10n ** 16n).map((id) => Buffer.from(`{"id":${id},"name":"lamp"}`).toString("base64url")),
  )

  it("is never taken for a secret, even under a name that says nothing", () => {
    fc.assert(
      fc.property(noise, (value) => {
        const asNumber = /^[1-9][\d.]*$|^0\.\d+$/.test(value) && !/\..*\./.test(value) ? value : "0"
        const body = `{"x":"${value}","y":"done ${value} ok","z":${asNumber}}`
        expect(record({ type: "application/json", body }).text).toBe(body)
      }),
      seeded(4000),
    )
  })

  it("is never taken for a card under the name of an id, an amount or a cursor", () => {
    const name = fc.constantFrom("id", "orderNumber", "customer_id", "totalCents", "nextCursor", "trackingNo", "count")
    fc.assert(
      fc.property(name, between(4n * 10n ** 15n, 6n * 10n ** 15n), (name, digits) => {
        const { fixture } = record(
          { type: "application/json", body: `{"${name}":${digits},"all":[{"${name}":"${digits}"}]}` },
          { path: `/orders/${digits}?${name}=${digits}` },
        )
        expect(holdsToken(JSON.stringify(fixture))).toBe(false)
      }),
      seeded(500),
    )
  })
})
