import { setTimeout as sleep } from "node:timers/promises"
import pg from "pg"
import { globSync } from "tinyglobby"
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest"
import { startActiveMq } from "../../support/activemq.ts"
import { startMysql } from "../../support/mysql.ts"
import { startPostgres } from "../../support/postgres.ts"
import { Project } from "../../support/project.ts"
import { call, freePort, json, type Seen, serve } from "../../support/servers.ts"
import { QUICK } from "./watching.ts"

const start = () => Promise.all([startActiveMq(), startMysql("mariadb"), startPostgres({ logical: true })])
let servers: Awaited<ReturnType<typeof start>>
beforeAll(async () => void (servers = await start()))
afterAll(() => Promise.all(servers.map((server) => server.stop())))

const EMAIL = "ada@example.com"

/** A checkout that charges, writes a row and announces it. Each fault leaves its HTTP answers right. */
async function checkout(table: string, sql: (text: string) => Promise<unknown>, fault: () => string) {
  const [broker] = servers
  const stomp = await broker.client()
  const listen = `127.0.0.1:${await freePort()}`
  const announce = (body: object, trace: unknown) =>
    stomp(
      "SEND",
      { destination: "/topic/order.changed", "x-key": "shop", "x-trace": `${trace}` },
      Buffer.from(JSON.stringify(body)),
    )
  let earlier: unknown
  const { url } = await serve(async ({ path, headers, body }: Seen) => {
    if (path === "/reset") return (void (await sql(`DELETE FROM ${table}`)), json({}))
    const { id } = JSON.parse(`${body}` || "{}")
    if (id === undefined) return { status: 400 }
    const is = (name: string) => id === 1 && fault() === name
    const charge = { method: "POST", path: "/charges", ...json({ cents: 1250, email: EMAIL }) }
    charge.headers!["x-trace"] = `${headers["x-trace"]}`
    await call(`http://${listen}`, charge)
    if (is("unrecorded call")) await call(`http://${listen}`, charge)
    await sql(`INSERT INTO ${table} VALUES (${id}, ${is("wrong row") ? "12.51" : "12.5"}, '${EMAIL}', TRUE)`)
    if (is("stopped broker")) return (void (await broker.stop()), json({ id }))
    const states = is("reordered") ? ["paid", "made"] : is("dropped") ? ["made"] : ["made", "paid"]
    if (is("duplicated")) states.push("paid")
    const announceAll = async () => {
      for (const state of states)
        await announce({ state, cents: is("changed") ? 1 : 1250, email: EMAIL }, headers["x-trace"])
    }
    if (is("slow")) void sleep(150).then(announceAll)
    else if (fault() !== "stopped broker") await announceAll()
    if (id === 2 && fault() === "late extra") await announce({ state: "void" }, earlier)
    earlier = headers["x-trace"]
    return json({ id })
  })
  const bus = {
    kind: "stomp",
    url: broker.url,
    topics: ["/topic/order.>"],
    correlation: "x-trace",
    keyHeader: "x-key",
    ...QUICK,
  }
  return { url, reset: { request: "POST /reset" }, bus, pay: { kind: "http", listen } }
}

it(
  "judges events, rows and calls through the executable, from MariaDB to PostgreSQL",
  { timeout: 300_000 },
  async () => {
    const [broker, mariadb, postgres] = servers
    const old = await mariadb.database()
    await old.sql("CREATE TABLE orders (id INT PRIMARY KEY, total DECIMAL(8,2), email TEXT, paid BOOLEAN)")
    const session = new pg.Client(postgres.url).on("error", () => {})
    await session.connect()
    onTestFinished(() => session.end())
    await session.query(`CREATE TABLE purchase (id BIGINT PRIMARY KEY, amount NUMERIC, email TEXT, paid BOOLEAN);
    ALTER TABLE purchase REPLICA IDENTITY FULL`)

    let fault = ""
    const provider = await serve(json({ charged: true }))
    const { bus, pay, ...legacy } = await checkout("orders", old.sql, () => "")
    const {
      bus: ownBus,
      pay: stub,
      ...candidate
    } = await checkout(
      "purchase",
      (text) => session.query(text),
      () => fault,
    )
    const rename = { purchase: "orders", "purchase.amount": "total" }
    const shop = {
      legacy: {
        ...legacy,
        effects: { bus, db: { kind: "mysql", url: old.url }, pay: { ...pay, upstream: provider.url } },
      },
      candidate: {
        ...candidate,
        sources: ["*.ts"],
        effects: { bus: ownBus, db: { kind: "postgres", url: postgres.url, rename }, pay: stub },
      },
      units: { checkout: { mutations: true } },
    }
    const project = new Project()
    project.configure({ adapters: { shop } })
    await project.must("mask", "approve", "shop", "checkout", "--by", "test", "--reason", "made-up data")
    const recording = project.start(["record", "shop", "checkout", "--listen", "127.0.0.1:0"])
    const [, proxy] = await recording.says(/Recording at (http:\S+)/)
    for (const id of [1, 2]) await call(proxy!, { method: "POST", path: "/orders", ...json({ id }) })
    recording.child.kill("SIGINT")
    expect(await recording.done).toMatchObject({ code: 0 })

    const changed = "events['order.changed']"
    const outcomes = {
      slow: "PARITY",
      dropped: `DIVERGED ${changed}[1]`,
      duplicated: `DIVERGED ${changed}[2]`,
      "late extra": `DIVERGED ${changed}[2]`,
      changed: `DIVERGED ${changed}[0].body.cents`,
      reordered: `DIVERGED ${changed}[0].body.state`,
      "wrong row": "DIVERGED rows.orders[0].after.total",
      "unrecorded call": "DIVERGED calls.pay[1]",
      "stopped broker": "UNVERIFIABLE MBUS_TAP_UNAVAILABLE",
    }
    const found: Record<string, string> = {}
    for (fault of Object.keys(outcomes)) {
      ownBus.timeoutMs = fault === "dropped" ? 50 : QUICK.timeoutMs
      project.configure({ adapters: { shop } })
      const { verdict, counterexample, unverifiableReason } = await project.ci("verify", "shop", "checkout")
      found[fault] = `${verdict} ${counterexample?.field ?? unverifiableReason ?? ""}`.trim()
    }
    expect(found).toEqual(outcomes)
    expect(provider.seen, "only the recording charged").toHaveLength(2)

    const written = globSync("{fixtures,.harness}/**", { cwd: project.root, dot: true, ignore: [".harness/cache/**"] })
    expect(written.filter((file) => [EMAIL, broker.password].some((raw) => project.read(file).includes(raw)))).toEqual(
      [],
    )
  },
)
