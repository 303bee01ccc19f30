import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { NO_SECRETS, type RawObservation } from "../../../src/kernel/model/raw.ts"
import { maskingWith, numbered, observationOf, record, requestOf, textOf } from "../../support/masking.ts"

const TOKEN = "tk_7Hq2mXw9LbV4"
const shown = (value: unknown) => JSON.parse(numbered(JSON.stringify(value)))

describe("one value has one token", () => {
  it("in a body, an Authorization header, a query and both cookie headers", () => {
    const { request, observed } = record(
      { body: { access_token: TOKEN }, headers: { "Set-Cookie": `sid="${TOKEN}"; Path=/; HttpOnly` } },
      { path: `/item?token=${TOKEN}`, headers: { Authorization: `Bearer ${TOKEN}`, Cookie: `a=; sid=${TOKEN}` } },
    )
    expect(shown([request.path, request.headers, observed.response.headers[1], textOf(observed)])).toEqual([
      "/item?token=<1>",
      [
        ["Authorization", "Bearer <1>"],
        ["Cookie", "a=; sid=<1>"],
      ],
      ["Set-Cookie", 'sid="<1>"; Path=/; HttpOnly'],
      '{"access_token":"<1>"}',
    ])
  })

  it("in a response and a later request that gives no sign of it", () => {
    const { record } = maskingWith()
    const first = record({ body: { token: TOKEN, deviceId: 77001234 } })
    const later = record({ body: { seen: TOKEN } }, { path: `/things/77001234/${TOKEN}` })
    expect(shown([first.text, later.request.path, later.text])).toEqual([
      '{"token":"<1>","deviceId":#2}',
      "/things/#2/<1>",
      '{"seen":"<1>"}',
    ])
    expect([...later.sealed!.secrets.values()].sort()).toEqual(["77001234", TOKEN])
  })
})

describe("a secret that is repeated", () => {
  const repeated = (password: string, echo: unknown) => numbered(record({ body: echo }, { body: { password } }).text)

  it("is masked in any spelling", () => {
    expect(repeated("a/b c&d=1", ["xa/b c&d=1y", "/go?q=a%2Fb+c%26d%3D1", "<i>a/b c&amp;d=1</i>"])).toBe(
      '["x<1>y","/go?q=<1>","<i><1></i>"]',
    )
  })

  it("is masked when Basic credentials encode it", () => {
    const headers = { Authorization: `Basic ${btoa("bob:supersecret")}` }
    expect(numbered(record({ body: { was: "supersecret" } }, { headers }).text)).toBe('{"was":"<1>"}')
  })

  it("leaves no remainder when a detector takes a piece of it", () => {
    const address = "48 Larch Road, Springfield"
    expect(record({ body: { address, label: `To ${address}` } }).text).not.toMatch(/Larch|Springfield/)
  })

  it.each([
    ["short", "1234567", "order 1234567"],
    ["a common word", "password", "wrong password"],
    ["part of a longer number", "12345678", "9912345678"],
    ["a route", "/dashboard", "/dashboard"],
    ["a point in time", "1800000000", "1800000000"],
  ])("stays when it is %s", (_, secret, echo) => expect(repeated(secret, [echo])).toBe(JSON.stringify([echo])))

  it("is found among many", () => {
    const users = Array.from({ length: 200 }, (_, at) => ({
      token: `tk_${at}_Hq2mXw`,
      log: `issued tk_${199 - at}_Hq2mXw.`,
    }))
    expect(record({ body: users }).text).not.toContain("Hq2mXw")
  })
})

describe("what is sealed", () => {
  const multipart = '--cut\r\nContent-Disposition: form-data; name="qty"\r\n\r\n2\r\n--cut--\r\n'

  it.each([
    ["JSON", { body: { qty: 2 } }],
    ["multipart", { type: "multipart/form-data; boundary=cut", body: multipart }],
  ])("is nothing when %s without secrets encodes back to its bytes", (_, sent) => {
    const { masking, record } = maskingWith()
    const { sealed, request } = record({ body: { email: "a@b.example" } }, sent)
    expect(sealed).toBeUndefined()
    expect(masking.encode(request)).toEqual({ request: requestOf(sent), complete: true })
  })

  it.each([
    ["a secret", { body: { password: "x" } }],
    ["compression", { headers: { "Content-Encoding": "gzip" }, body: gzipSync("plain") }],
    ["another charset", { type: "text/plain; charset=latin1", body: Buffer.from([0xfc]) }],
    ["a byte order mark", { type: "application/json", body: "\ufeff{}" }],
    ["binary bytes", { body: Buffer.from([0xff]) }],
    ["a preamble", { type: "multipart/form-data; boundary=cut", body: `hello\r\n${multipart}` }],
  ])("is the request when it has %s", (_, sent) => expect(record({}, sent).sealed?.request).toEqual(requestOf(sent)))
})

describe("side effects", () => {
  const upstream = observationOf({ body: { access_token: TOKEN } }).response
  const observed: RawObservation = {
    ...observationOf({ body: { note: TOKEN } }),
    effects: [
      { channel: "rows", name: "users", attributes: '{"operation":"insert","after":{"id":1,"name":"Ines","zip":1}}' },
      {
        channel: "events",
        name: "emails",
        attributes: '{"key":"a@b.example"}',
        body: Buffer.from('{"pwd":"x","qty":1}'),
      },
      { channel: "calls", name: "auth", attributes: '{"method":"GET","path":"/t?secret=y"}', answer: upstream },
    ],
  }

  it("are masked, and an outbound call's real answer is sealed", () => {
    const { fixture, sealed, answer } = record(observed)
    expect(shown(fixture.observed)).toMatchObject({
      response: { body: { text: '{"note":"<1>"}' } },
      effects: [
        { attributes: '{"operation":"insert","after":{"id":1,"name":"<2>","zip":#3}}' },
        { attributes: '{"key":"<4>"}', body: { text: '{"pwd":"<5>","qty":1}' } },
        { attributes: '{"method":"GET","path":"/t?secret=<6>"}', answer: { body: { text: '{"access_token":"<1>"}' } } },
      ],
    })
    expect(fixture.masks.map(({ field }) => field)).toContain("rows.users[*].after.zip")
    expect(sealed?.answers).toEqual([upstream])
    expect(answer(observed)).toBe(fixture.observed)
  })

  it("need nothing from the vault when their answers hold no secret", () => {
    const { masking, record } = maskingWith()
    const { response } = observationOf({ body: { rate: 2 } })
    const { fixture, sealed } = record({
      response,
      effects: [{ channel: "calls", name: "fx", attributes: "{}", answer: response }],
    })
    expect(sealed).toBeUndefined()
    expect(masking.encodeAnswers(fixture)).toEqual([response])
  })

  it("are rewritten like the response, and the request is not", () => {
    const message = { headers: { Link: "here" }, body: "here" }
    const { response } = observationOf(message)
    const effects = [{ channel: "events" as const, name: "e", attributes: '{"at":"here"}', ...response }]
    const { content } = maskingWith().masking.exchange("items", requestOf(message), { response, effects }, (text) =>
      text.replace("here", "neutral"),
    )
    expect(JSON.stringify(content.observed)).not.toContain("here")
    expect(JSON.stringify(content.request)).not.toContain("neutral")
  })
})

describe("an answer", () => {
  it("shares the recording's body when only a header differs", () => {
    const { observed, answer } = record({ body: { email: "a@b.example" }, headers: { Date: "then" } })
    expect(answer({ body: { email: "a@b.example" }, headers: { Date: "now" } }).response.body).toBe(
      observed.response.body,
    )
  })

  it.each([
    ["as they are", (text: string) => text],
    ["behind escapes", (text: string) => text.replaceAll("masked_", "\\u006dasked\\u005f").replace("e-777", "E-777")],
    ["as a decimal library writes them", (text: string) => text.replace(/7(\d{23})e-777/, "7.$1E-754")],
  ])("that serves the recording's tokens %s does not match it", (_, respell) => {
    const { text, answer } = record({ body: { email: "a@b.example", note: "to c@d.example", x: 4539148803436467 } })
    const copied = textOf(answer({ type: "application/json", body: respell(text) }))
    expect(numbered(`${text}${copied}`).slice(numbered(text).length)).not.toMatch(/<1>|<2>|#3|masked|E-7/)
  })

  it("may hold text in a token's shape where legacy did", () => {
    const body = { note: `masked_value_${"a".repeat(20)}` }
    const { observed, answer } = record({ body })
    expect(answer({ body })).toBe(observed)
  })

  it.each([
    [
      "application/json",
      '{"fullName":"Ines Varga","hi":"Dear Ines Varga, hello"}',
      '{ "hi": "Dear Ines Varga, hello" }',
    ],
    ["application/json", '{"login":"inesvarga","url":"/u/inesvarga/x"}', '{"login":"?","url":"\\/u\\/inesvarga\\/x"}'],
    ["text/xml", "<a><surname>Vargasson</surname></a>", "<a><ln>Vargasson</ln></a>"],
  ])("has a secret masked though the rewrite lost the field that gave it away: %s %s", (type, body, live) => {
    expect(textOf(record({ type, body }).answer({ type, body: live }))).not.toMatch(/varga/i)
  })

  it.each([
    ["text/xml", "<surname>A &amp; B</surname>", "<surname>A & B</surname>", "<surname><![CDATA[A & B]]></surname>"],
    ["application/json", '{"pwd":"a\\tb"}', '{"pwd":"a\tb"}', '{"pwd":"a\\u0009b"}'],
    ["application/json", '{"pwd":"a\\\\q"}', '{"pwd":"a\\q"}', '{"pwd":"a\\u005cq"}'],
  ])("stays malformed where a secret was not escaped: %s %s", (type, body, unescaped, respelled) => {
    const { text, answer } = record({ type, body })
    expect(textOf(answer({ type, body: unescaped }))).not.toBe(text)
    expect(textOf(answer({ type, body: respelled })).replace(/<!\[CDATA\[|\]\]>/g, "")).toBe(text)
  })

  it("has a secret of the recording masked in an error page", () => {
    const { response } = observationOf({ body: "cannot split Ines van Dam in row 7" })
    const answer = record({ body: { fullName: "Ines van Dam" } }).answer({ response: { ...response, status: 500 } })
    expect(numbered(textOf(answer))).toBe("cannot split <1> in row 7")
  })

  it("gives its secrets", () => {
    const { masking, record } = maskingWith()
    const { fixture } = record({ body: { token: "a" } })
    const { observed, secrets } = masking.answer(fixture, observationOf({ body: { token: "b" } }), NO_SECRETS, String)
    expect([...secrets]).toEqual([[JSON.parse(textOf(observed)).token, "b"]])
  })

  it("has a secret masked that the request carried", () => {
    const { answer } = record({ body: { was: "nothing" } })
    expect(textOf(answer({ body: { was: TOKEN } }, new Map([["any", TOKEN]])))).not.toContain(TOKEN)
  })

  it.each([
    ["renames a sensitive field", { lastName: "Varga" }, { ln: "Varga" }, '{"lastName":"<1>"} {"ln":"<1>"}'],
    [
      "drops the sign of a person",
      { name: "Ines", phone: null },
      { name: "Ines" },
      '{"name":"<1>","phone":null} {"name":"<1>"}',
    ],
    [
      "drops it and changes the name",
      { name: "Ines", phone: null },
      { name: "Tomo" },
      '{"name":"<1>","phone":null} {"name":"<2>"}',
    ],
    [
      "adds a sign of a person",
      { name: "Depot" },
      { name: "Depot", phone: null },
      '{"name":"Depot"} {"name":"Depot","phone":null}',
    ],
    [
      "calls a readable value a secret",
      { id: TOKEN },
      { id: TOKEN, token: TOKEN },
      `{"id":"${TOKEN}"} {"id":"${TOKEN}","token":"<1>"}`,
    ],
  ])("follows the recording where the rewrite %s", (_, recorded, live, expected) => {
    const { text, answer } = record({ body: recorded })
    expect(numbered(`${text} ${textOf(answer({ body: live }))}`)).toBe(expected)
  })
})
