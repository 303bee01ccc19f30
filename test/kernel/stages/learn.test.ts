import { createHash, randomUUID } from "node:crypto"
import { describe, expect, it } from "vitest"
import { ruleFlags } from "../../../src/kernel/rules/command.ts"
import { answer, reply, type Rig, rig, times } from "../../support/rig.ts"

let tick = 1_900_000_000_000
// Noise that is the same on every run of the tests.
let draws = 0
const noise = (length: number) => createHash("sha256").update(String(++draws)).digest().subarray(0, length)
const randomInt = (below: number) => noise(4).readUInt32BE() % below
const now = () => new Date((tick += 1001)).toISOString()

async function proposed(legacy: Rig["legacy"], line = (n: number) => `GET /item/${n}`) {
  const shop = rig({ legacy })
  await shop.record(times(40, line))
  const { noise, remaining } = await shop.review()
  expect(remaining).toEqual([])
  return noise.map(({ proposal }) => `${proposal.field.replace("response.", "")} ${ruleFlags(proposal).slice(7)}`)
}

describe("the self-check proposes", () => {
  it.each<[string, () => unknown]>([
    ["body.rows[*].at timestamp", () => ({ rows: [{ at: now() }, { at: now() }] })],
    ["body.ref id", () => ({ ref: randomUUID() })],
    ["body.orderId id", () => ({ orderId: ++tick % 100_000 })],
    ["body.tags unordered", () => ({ tags: ["a", "b", "c"].sort(() => randomInt(3) - 1) })],
    ["body.note null-as-absent", () => (randomInt(2) ? { note: null } : {})],
    ["body.rate tolerance --within 0.005", () => ({ rate: 1.5 + randomInt(3) / 1000 })],
    ["body.node pattern --match '^web-\\d+$'", () => ({ node: `web-${randomInt(20)}` })],
    ["body.host pattern --match '^[0-9a-f]+$'", () => ({ host: `0123456789abcdef${randomInt(3)}` })],
    ["body.tookMs pattern --match '^\\d+$'", () => ({ tookMs: 1000 + randomInt(20) })],
  ])("%s", async (rule, body) => expect(await proposed(() => answer(body()))).toEqual([rule]))

  it("the order of an array and the noise inside its elements, and nothing for their values", async () => {
    const rows = () => [1, 2, 3].map((n) => ({ sku: `s${n}`, price: n, at: now() })).sort(() => randomInt(3) - 1)
    expect(await proposed(() => answer(rows()))).toEqual([
      "body unordered --key sku --when 'GET /item/:id'",
      "body[*].at timestamp",
    ])
  })

  it("a scope where the field is steady on another route", async () => {
    const legacy: Rig["legacy"] = ({ path }) => answer({ at: path === "/time" ? now() : "2020-01-01T00:00:00Z" })
    expect(await proposed(legacy, (n) => (n % 2 ? "GET /time" : "GET /founded"))).toEqual([
      "body.at timestamp --when 'GET /time'",
    ])
  })

  it("a pattern that keeps the rest of a line checked", async () => {
    const [rule] = await proposed(() => reply("text/html", `<h1>Shop</h1>\n<p>Total 42, at ${now()}</p>`))
    expect(rule).toContain("body.lines[1] pattern --match '(?<noise>(?<=, at )\\d{4}-")
  })

  it("one rule for noise that moves from line to line, with each page's own data checked", async () => {
    const page =
      (cents: number): Rig["legacy"] =>
      ({ path }) => {
        const n = Number(path.slice(6))
        return reply(
          "text/html",
          `${"<li>row</li>\n".repeat(n % 7)}<p>Total ${n + cents} in ${++tick % 997}ms</p>\n<script nonce="${noise(16).toString("base64")}">`,
        )
      }
    const shop = rig({ legacy: page(0) })
    await shop.record(times(40, (n) => `GET /page/${n}`))
    expect((await shop.review("noise")).added.map(({ field }) => field)).toEqual(["response.body.lines[*]"])
    expect(await shop.outcome()).toBe("PARITY")
    shop.sides.candidate = page(1)
    expect(await shop.outcome()).toMatch(/^response\.body\.lines/)
  })

  it("a pattern that leaves a sentence's amount checked", async () => {
    const [rule] = await proposed(({ path }) => answer({ m: `Charged ${path.slice(6)}.50 at ${now()}` }))
    expect(rule).toMatch(/^body\.m pattern --match '\(\?<noise>\(\?<= at \)\\d\{4\}-/)
  })

  it("nothing that reaches a steady route or a steady element", async () => {
    const legacy: Rig["legacy"] = ({ path }) => answer({ values: [4899, path === "/dice" ? randomInt(1000) : 5] })
    expect(await proposed(legacy, (n) => (n % 2 ? "GET /dice" : "GET /price"))).toEqual([
      "body.values[1] pattern --match '^\\d+$' --when 'GET /dice'",
    ])
  })

  it("a scope of one path where its neighbours are steady", async () => {
    const legacy: Rig["legacy"] = ({ path }) => answer({ n: path === "/stats/dice" ? randomInt(1000) : 5 })
    expect(await proposed(legacy, (n) => (n % 2 ? "GET /stats/dice" : "GET /stats/total"))).toEqual([
      "body.n pattern --match '^\\d+$' --when 'GET /stats/dice'",
    ])
  })

  it("a scope where other units would share a rule that hides values", async () => {
    const shop = rig({ legacy: () => answer({ n: randomInt(1000) }), adapter: { units: { items: {}, prices: {} } } })
    await shop.record()
    expect((await shop.review()).noise).toMatchObject([{ proposal: { kind: "pattern", when: "GET /item" } }])
  })

  it("one wildcard for keys that are data, and one rule for XML elements that may repeat", async () => {
    expect(await proposed(({ path }) => answer({ by: { [path.slice(6)]: { at: now() } } }))).toEqual([
      "body.by.*.at timestamp",
    ])
    const legacy: Rig["legacy"] = ({ path }) =>
      reply("text/xml", `<o>${`<l><at>${now()}</at></l>`.repeat(path.length - 6)}</o>`)
    expect(await proposed(legacy)).toEqual(["body.o.l[*].at timestamp"])
  })

  it("to ignore random bytes on their own route only", async () => {
    const legacy = () => reply("application/octet-stream", Buffer.concat([Buffer.from([0xff]), noise(9)]))
    expect(await proposed(legacy, () => "GET /bytes")).toEqual(["body ignore --when 'GET /bytes'"])
  })
})

it("proposes nothing for a value that has changed for good, and adds nothing unasked", async () => {
  const shop = rig({ legacy: () => answer({ price: 4899, state: "paid", at: now() }) })
  await shop.record()
  shop.sides.legacy = () => answer({ price: 4901, state: "void", at: now() })
  const { noise, remaining, added } = await shop.review()
  expect([noise, remaining].map((fields) => fields.map(({ field }) => field))).toEqual([
    ["response.body.at"],
    ["response.body.price", "response.body.state"],
  ])
  expect([added, (await shop.verify()).verdict.normalizationRulesApplied]).toEqual([[], []])
})

it("proposes nothing for a stock that each pass of writes draws down", async () => {
  let left = 10
  const shop = rig({ legacy: () => answer({ left: --left }), unit: { mutations: true } })
  await shop.record((send) => send("POST /buy"))
  expect(await shop.review()).toMatchObject({ noise: [], remaining: [{ field: "response.body.left" }] })
})

describe("adding a rule", () => {
  it("refuses a field that neither side has, and offers the nearest", async () => {
    const shop = rig({
      legacy: () => answer({ items: [{ price: 5 }] }),
      candidate: () => answer({ items: [{ price: 5 }], extra: 1 }),
    })
    await shop.record()
    await expect(shop.rule("response.body.items[*].prise", "ignore")).rejects.toMatchObject({
      next: expect.stringContaining("response.body.items[*].price?"),
    })
    await expect(shop.rule("response.body.extra", "ignore")).rejects.toMatchObject({ _tag: "InvalidInput" })
    await shop.verify()
    await shop.rule("response.body.extra", "ignore")
    expect(await shop.outcome()).toBe("PARITY")
  })

  it("finds a request's field by the name that values are carried under", async () => {
    const shop = rig({ legacy: () => answer({}) })
    await shop.record((send) => send("GET /item?pay[order_id]=7"))
    for (const field of ["request..order_id", "request.query['pay[order_id]']"]) await shop.rule(field, "id")
    await expect(shop.rule("request..cart_id", "id")).rejects.toMatchObject({ _tag: "InvalidInput" })
  })

  it("claims no class that its self-replay did not vouch for", async () => {
    const shop = rig({ legacy: () => answer({ ref: randomUUID() }) })
    await shop.record()
    expect(await shop.rule("response.body.ref", "timestamp")).toMatchObject({
      rule: { checkedAgainst: [] },
      unchecked: [{ unit: "items" }],
    })
  })
})
