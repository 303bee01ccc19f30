import { randomBytes, randomUUID } from "node:crypto"
import { describe, expect, it } from "vitest"
import type { RawResponse } from "../../../src/index.ts"
import { answer, ask, headerIn, jsonIn, reply, type Rig, rig, type Send, times } from "../../support/rig.ts"

const writes = { mutations: true }
const FORM = { "Content-Type": "application/x-www-form-urlencoded" }
let seconds = 0
const secret = () => randomBytes(12).toString("base64url")

/** Records, accepts what the self-check proposes, and verifies a right rewrite and then a wrong one. */
async function outcomes(
  service: (price: number) => Rig["legacy"],
  drive: (send: Send) => Promise<unknown>,
  more: Partial<Rig> = { unit: writes },
) {
  const shop = rig({ legacy: service(10), candidate: service(10), ...more })
  await shop.record(drive)
  expect((await shop.review("generated")).obstacle).toBeUndefined()
  const right = await shop.outcome()
  shop.sides.candidate = service(11)
  return [right, await shop.outcome()]
}

const CAUGHT = ["PARITY", "response.body.total"]

const orders =
  (nextId: () => string | number) =>
  (price: number): Rig["legacy"] => {
    const store = new Map<string, number>()
    return (request) => {
      if (request.path === "/orders") {
        const id = nextId()
        store.set(String(id), jsonIn(request).qty)
        return answer({ id }, { Location: `http://127.0.0.1:9/orders/${id}` }, 201)
      }
      const id = request.path === "/pay" ? jsonIn(request).id : request.path.split("/")[2]
      const qty = store.get(String(id))
      return qty === undefined
        ? answer({}, {}, 404)
        : answer({ total: qty * price, paid: request.path === "/pay" && jsonIn(request).cents })
    }
  }
const counting = () => {
  let last = 0
  return () => ++last
}
const buy = async (send: Send) => {
  const { id } = jsonIn(await send("POST /orders", { qty: 3 }))
  await send(`GET /orders/${id}`)
  await send("POST /pay", { id, cents: id === 1 ? 1 : 5 })
}

describe("values from earlier responses", () => {
  it("carries a long id into paths and bodies", async () =>
    expect(await outcomes(orders(randomUUID), buy)).toEqual(CAUGHT))

  it("carries a short id only where a rule names it", async () =>
    expect(await outcomes(orders(counting()), buy)).toEqual(CAUGHT))

  const mint = () => `${secret()}+/=`
  const json = (v: string) => answer({ token: v })
  it.each<[string, () => string | number, (v: string) => RawResponse, (v: string) => Parameters<Send>]>([
    ["a quoted credential", mint, json, (v) => ["GET /use", undefined, { Authorization: `Token token="${v}"` }]],
    [
      "an XML element with attributes",
      mint,
      json,
      (v) => ["POST /use", `<t a="1">${v}</t>`, { "Content-Type": "text/xml" }],
    ],
    ["a JSON key", randomUUID, (v) => answer({ id: v }), (v) => ["POST /use", { [v]: 1 }]],
    ["part of a path segment", counting(), (v) => answer({ id: v }), (v) => [`POST /Orders(${v}):cancel`]],
    [
      "a field of another name, by a proposed rule",
      counting(),
      (v) => answer({ id: v }),
      (v) => ["POST /use", `pay[order_id]=${v}`, FORM],
    ],
    [
      "If-Match, from a body",
      randomUUID,
      (v) => answer({ version: v }),
      (v) => ["PUT /use", "", { "If-Match": `"${v}"` }],
    ],
    [
      "If-Modified-Since",
      () => new Date(1.9e12 + 1000 * ++seconds).toUTCString(),
      (v) => answer({}, { "Last-Modified": v }),
      (v) => ["GET /use", "", { "If-Modified-Since": v }],
    ],
    [
      "a header, from an escaped cookie",
      mint,
      (v) => answer({}, { "Set-Cookie": `XSRF-TOKEN=${encodeURIComponent(v)}` }),
      (v) => ["POST /use", "", { "X-XSRF-TOKEN": v, Cookie: `XSRF-TOKEN=${encodeURIComponent(v)}` }],
    ],
    [
      "a path, from a page",
      randomUUID,
      (v) => reply("text/html", `<p>\n<form action="/carts/${v}/pay">`),
      (v) => [`POST /carts/${v}/pay`],
    ],
  ])("carries a value into %s", async (_, make, give, use) => {
    let made = ""
    const service =
      (total: number): Rig["legacy"] =>
      (request) => {
        if (request.path === "/make") return give((made = String(make())))
        const { path, headers, body } = ask(...use(made))
        const isAsGiven =
          request.path === path &&
          request.body.equals(body) &&
          headers.every(([name, value]) => headerIn(request, name.toLowerCase()) === value)
        return isAsGiven ? answer({ total }) : answer({}, {}, 403)
      }
    const drive = async (send: Send) => [await send("POST /make"), await send(...use(made))]
    expect(await outcomes(service, drive)).toEqual(CAUGHT)
  })

  it("carries an id that stands only in a Location", async () => {
    const service = (price: number): Rig["legacy"] => {
      const inner = orders(randomUUID)(price)
      return async (request) =>
        (request.method === "POST" ? { ...(await inner(request)), body: Buffer.from("{}") } : inner(request)) as never
    }
    const drive = async (send: Send) =>
      send(`GET ${new URL(headerIn(await send("POST /orders", { qty: 2 }), "location")!).pathname}`)
    expect(await outcomes(service, drive)).toEqual(CAUGHT)
  })

  const site = (price: number): Rig["legacy"] => {
    const sessions = new Map<string, { csrf: string; qty: number }>()
    return (request) => {
      if (request.path.startsWith("/form")) {
        const [sid, csrf] = [secret(), secret()]
        sessions.set(sid, { csrf, qty: Number(request.path.slice(-1)) })
        return reply("text/html", `<form>\n<input type="hidden" name="csrf_token" value="${csrf}">\n</form>`, {
          "Set-Cookie": `sid=${sid}; HttpOnly`,
        })
      }
      const session = sessions.get(/sid=([^;]+)/.exec(headerIn(request, "cookie") ?? "")?.[1] ?? "")
      const isGenuine =
        request.method === "GET" || new URLSearchParams(request.body.toString()).get("csrf_token") === session?.csrf
      return session && isGenuine ? answer({ total: session.qty * price }) : answer({}, {}, 403)
    }
  }
  const visit = async (send: Send, qty: number) => {
    const page = await send(`GET /form?qty=${qty}`)
    return {
      Cookie: `lang=en; ${headerIn(page, "set-cookie")!.split(";")[0]}`,
      csrf: /value="(.*)"/.exec(page.body.toString())![1],
    }
  }

  it("keeps the cookies and CSRF values of interleaved clients apart", async () => {
    const drive = async (send: Send) => {
      for (const { Cookie, csrf } of [await visit(send, 1), await visit(send, 2)]) {
        await send("POST /buy", `csrf_token=${csrf}`, { Cookie, "Content-Type": "application/x-www-form-urlencoded" })
      }
    }
    expect(await outcomes(site, drive)).toEqual(CAUGHT)
  })

  const session = (name: string, renews: boolean): Rig["legacy"] => {
    const valid = new Set<string | undefined>()
    return (request) => {
      const sent = new RegExp(`${name}=([^;]+)`).exec(headerIn(request, "cookie") ?? "")?.[1]
      const isLogin = request.path === "/login"
      if (!isLogin && !valid.has(sent)) return answer({}, {}, 401)
      if (!isLogin && !renews) return answer({})
      const fresh = secret()
      valid.add(fresh).delete(sent)
      return answer({}, { "Set-Cookie": `${name}=${fresh}` })
    }
  }

  it.each([
    ["has another name", false, "connect.sid", false],
    ["is renewed only by the candidate", false, "sid", true],
    ["is renewed only by legacy", true, "sid", false],
    ["has another name and is renewed", true, "connect.sid", true],
  ])("follows a session cookie that %s", async (_, legacyRenews, name, renews) => {
    const shop = rig({ legacy: session("sid", legacyRenews), candidate: session(name, renews), unit: writes })
    await shop.record(async (send) => {
      let Cookie = "lang=en"
      for (const line of ["POST /login", "GET /a", "GET /b", "GET /c"])
        Cookie = headerIn(await send(line, undefined, { Cookie }), "set-cookie") ?? Cookie
      await send("GET /anonymous")
    })
    await shop.rule("response.cookies.*", "ignore")
    expect(await shop.outcome()).toBe("PARITY")
  })

  it("leaves a short id out of another collection's path", async () => {
    const service =
      (next: number): Rig["legacy"] =>
      ({ method, path }) =>
        answer(
          method === "POST"
            ? { orderId: next++ }
            : path.startsWith("/products")
              ? { path }
              : path === `/orders/${next - 1}`,
        )
    const shop = rig({ legacy: service(1), candidate: service(500), unit: writes })
    await shop.record(times(4, (n) => ["GET /products/2", "POST /orders", "GET /orders/1", "GET /products/1"][n]!))
    await shop.rule("response.body.orderId", "id")
    expect(await shop.outcome()).toBe("PARITY")
  })

  it("links reads across segments while it replays them concurrently", async () => {
    const drive = async (send: Send) => {
      const { Cookie } = await visit(send, 4)
      for (let n = 0; n < 1600; n++) await send(`GET /cart/${n}`, undefined, { Cookie })
    }
    expect(await outcomes(site, drive, {})).toEqual(CAUGHT)
  })

  it("sends each side its own ETag", async () => {
    const tagged =
      (tag: string): Rig["legacy"] =>
      (request) =>
        headerIn(request, "if-none-match") === tag ? answer("", {}, 304) : answer({}, { ETag: tag })
    const shop = rig({ legacy: tagged('"a"'), candidate: tagged('W/"b"') })
    await shop.record(async (send) => [await send(), await send("GET /item", undefined, { "If-None-Match": '"a"' })])
    expect(await shop.outcome()).toBe("PARITY")
  })

  it("catches a later answer that goes back to the recorded id", async () => {
    const service =
      (made: string, shown: string): Rig["legacy"] =>
      ({ method }) =>
        answer({ id: method === "POST" ? made : shown })
    const shop = rig({
      legacy: service("order-001", "order-001"),
      candidate: service("order-002", "order-001"),
      unit: writes,
    })
    await shop.record(async (send) => [await send("POST /orders"), await send("GET /latest")])
    await shop.rule("response.body.id", "id")
    expect(await shop.outcome()).toBe("response.body.id")
  })

  it("holds unrelated reads to one renaming of a long id, and not of a short one", async () => {
    const outcome = async (recorded: unknown[], live: unknown[]) => {
      const giving =
        (ids: unknown[]): Rig["legacy"] =>
        ({ path }) =>
          answer({ id: ids[Number(path.slice(-1))] })
      const shop = rig({ legacy: giving(recorded), candidate: giving(live) })
      await shop.record(times(2, (n) => `GET /view?n=${n}`))
      await shop.rule("response.body.id", "id")
      return shop.outcome()
    }
    expect(await outcome(["order-001", "order-001"], ["order-002", "order-002"])).toBe("PARITY")
    expect(await outcome(["order-001", "order-001"], ["order-002", "order-003"])).toBe("response.body.id")
    expect(await outcome(["order-001", "order-002"], ["order-003", "order-003"])).toBe("response.body.id")
    expect(await outcome([1, 1], [2, 3])).toBe("PARITY")
  })

  it("judges nothing after a write that got no answer, and never sends it again", async () => {
    const shop = rig({
      legacy: () => answer({}),
      candidate: () => ({ failure: "unreachable", detail: "reset" }),
      unit: writes,
    })
    await shop.record(times(3, (n) => `POST /charge/${n}`))
    expect([await shop.outcome(), shop.seen.candidate.length]).toEqual(["CANDIDATE_UNREACHABLE", 1])
  })
})

describe("a traffic file", () => {
  it.each([randomUUID(), 777])("has its own id %s replaced by legacy's, with no rule yet", async (id) => {
    const service = orders(typeof id === "number" ? counting() : randomUUID)
    const shop = rig({ legacy: service(10), candidate: service(11), unit: writes })
    await shop.recordFrom([
      { request: ask("POST /orders", { qty: 3 }), response: answer({ id }, {}, 201) },
      { request: ask(`GET /orders/${id}`), response: answer({ total: 30 }) },
    ])
    await shop.review("generated")
    expect(await shop.outcome()).toBe("response.body.total")
  })

  it("keeps cookies as a browser would when it has no responses", async () => {
    const shop = rig({
      legacy: () => answer({}, { "Set-Cookie": "cart=7; Path=/shop; Domain=elsewhere.test; Secure" }),
    })
    await shop.recordFrom(["/shop", "/shop/a", "/other"].map((path) => ({ request: ask(`GET ${path}`) })))
    expect(shop.seen.legacy.map((request) => headerIn(request, "cookie"))).toEqual([undefined, "cart=7", undefined])
  })

  it("is refused whole if it holds a write that the unit does not allow", async () => {
    const shop = rig({ legacy: () => answer({}) })
    await expect(shop.recordFrom([{ request: ask() }, { request: ask("DELETE /a") }])).rejects.toMatchObject({
      _tag: "MutationNotEnabled",
    })
    expect(shop.seen.legacy).toEqual([])
  })

  it("names what falls in no class, and what legacy did not answer", async () => {
    const legacy: Rig["legacy"] = ({ path }) =>
      path === "/a/2" ? { failure: "unreachable", detail: "It hung." } : answer({})
    const shop = rig({ legacy, unit: { classes: { one: ["GET /a/:id"] } } })
    const { set, skipped } = await shop.recordFrom(
      ["/a/1", "/b", "/a/2"].map((path) => ({ request: ask(`GET ${path}`) })),
    )
    expect([set.classes, skipped.map(({ places }) => places)]).toEqual([{ one: 1 }, [["entry 2"], ["entry 3"]]])
  })
})
