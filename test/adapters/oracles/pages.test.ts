import { expect, test } from "vitest"
import { checkAll, event } from "../../support/oracles.ts"
import { type Behaviour, json, type Seen, serve } from "../../support/servers.ts"

const EVENTS = [1, 2, 3, 4, 5].map((id) => event(id))
const cursorOf = ({ path }: Seen, name = "after") => Number(new URL(path, "http://feed").searchParams.get(name))

/** Two oracles that pass whatever they are given, on one feed. */
async function read(behaviour: Behaviour, more = {}, settings = {}) {
  const server = await serve(behaviour)
  const given: object[] = []
  const books = {
    kind: "custom",
    feed: { side: "candidate", path: "/events?limit=2", ...more },
    oracle: {
      reads: "nothing",
      check: (events: { id: string }[]) =>
        events.map((one) => (given.push(one), { status: "posted", eventId: one.id })),
    },
    ...settings,
  }
  const adapter = { candidate: { url: server.url, sources: ["*"] } }
  const [report] = await checkAll({ books, again: books }, { adapter })
  return { ...report!, given, requests: server.seen.map(({ method, path }) => `${method} ${path}`) }
}

test("follows the last key to an empty page, once for all oracles, and only reads", async () => {
  expect(await read((seen) => json({ events: EVENTS.slice(cursorOf(seen)).slice(0, 2) }))).toMatchObject({
    posted: 5,
    window: { from: "2027-01-01T12:00:00.000Z", to: "2027-01-05T12:00:00.000Z" },
    requests: ["", "&after=2", "&after=4", "&after=5"].map((cursor) => `GET /events?limit=2${cursor}`),
  })
})

test("follows a page's own cursor across an empty page", async () => {
  const pages = [EVENTS.slice(0, 2), [], EVENTS.slice(2)]
  const behaviour = (seen: Seen) => {
    const at = cursorOf(seen, "from")
    return json({ warnings: [], data: pages[at], meta: { next: at < 2 ? at + 1 : null } })
  }
  expect((await read(behaviour, { after: "from", next: "meta.next", items: "data" })).posted).toBe(5)
})

test("passes no id or amount through a double", async () => {
  const page =
    '[{"id":9007199254740993,"type":"capture","occurred_at":"2027-01-01 13:00+01","sum":{"value":0.10000000000000000001}}]'
  const found = await read((seen) => json(cursorOf(seen) ? [] : page), { columns: { amount: "sum.value" } })
  expect(found.requests[1]).toMatch(/after=9007199254740993$/)
  expect(found.given[0]).toMatchObject({ amount: "0.10000000000000000001", occurredAt: "2027-01-01T12:00:00.000Z" })
})

test.each<[string, Behaviour, RegExp, object?]>([
  ["ignores its cursor", json(EVENTS), /cursor does not advance on page 2/],
  ["goes round in a circle", (seen) => json([event((cursorOf(seen) % 3) + 1)]), /does not advance on page 4/],
  [
    "gives empty pages for ever",
    (seen) => json({ events: [], next: cursorOf(seen) + 1 }),
    /does not advance/,
    { next: "next" },
  ],
  ["never ends", (seen) => json([event(1, { id: cursorOf(seen) + 1 })]), /more than 20 rows/, { maxRows: 20 }],
  ["lacks the named cursor", json({ events: EVENTS }), /page 1 has no nxt/, { next: "nxt" }],
  ["fails on a later page", (seen) => (cursorOf(seen) ? { status: 500 } : json(EVENTS)), /page 2 .* status 500/],
  ["redirects", { status: 302, headers: { location: "/elsewhere" } }, /status 302/],
  ["is no JSON", { body: "<html>" }, /malformed/],
  ["has no list", json({ error: "no" }), /no one list/],
  ["hangs up", (_, outgoing) => void outgoing.destroy(), /no answer/],
])("a feed that %s is unavailable", async (_, behaviour, message, more) => {
  expect(await read(behaviour, more)).toMatchObject({ posted: 0, unavailable: expect.stringMatching(message) })
})

test("a feed that hangs is given up", async () => {
  expect((await read(() => {}, {}, { timeoutMs: 50 })).unavailable).toMatch(/more than 50 ms/)
})
