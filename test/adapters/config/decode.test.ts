import { Effect, FastCheck as fc } from "effect"
import { expect, it } from "vitest"
import { decodeSettings } from "../../../src/adapters/config/decode.ts"

const SECRET = "s3cr3t-9f2c"
const tap = { kind: "kafka", url: "127.0.0.1:9092", topics: ["orders"] }

/** A right configuration, with `value` at `place`. A place under the adapter `shop` starts with a dot. */
function withValue(place: string, value: unknown) {
  const config = {
    adapters: {
      shop: {
        legacy: { url: "http://127.0.0.1:1" },
        candidate: { url: "http://127.0.0.1:2", sources: ["src/**"] },
        units: { items: {} },
      },
    },
  }
  const keys = place.replace(/^\./, "adapters.shop.").split(".")
  keys.slice(0, -1).reduce((object, key) => (object[key] ??= {}), config)[keys.at(-1)!] = value
  return config
}

const faults = (config: unknown) =>
  Effect.runSync(
    Effect.match(decodeSettings(config), {
      onSuccess: () => "",
      onFailure: ({ problem }) => problem.split("\n  ").slice(1).join(" | ").replaceAll("adapters.shop.", "."),
    }),
  )

it("names each fault once, by its place", async () => {
  const cases: Array<[string, unknown]> = [
    ["adapter", {}],
    ["allowHosts", ["a"]],
    ["adapters", []],
    ["adapters.my shop", withValue("retention", {}).adapters.shop],
    [".mutations", true],
    [".treshold", 99],
    [".zebra", 1],
    [".threshold", "99"],
    [".threshold", 0.99],
    [".threshold", 101],
    [".recorder", "mitm-proxy"],
    [".critical", ["totalCents"]],
    [".units", {}],
    [".units", ["items"]],
    [".units.items", true],
    [".units.items.mutation", true],
    [".units.items.mutations", "yes"],
    [".units.items.declaredScope", [1]],
    [".legacy", "http://127.0.0.1:1"],
    [".legacy", {}],
    [".legacy", { URL: "http://127.0.0.1:1" }],
    [".legacy.lab", "forex"],
    [".legacy.sources", ["src/**"]],
    [".legacy.command", "node server.js"],
    [".legacy.command", []],
    [".legacy.timeoutMs", 0],
    [".legacy.timeoutMs", 1.5],
    [".legacy.timeoutMs", "30s"],
    [".legacy.timeoutMs", 3e9],
    [".legacy.command", ["node server.js"]],
    [".legacy.headers", { "Authorization:": "a" }],
    [".allowHosts", ["http://legacy.internal"]],
    [".legacy.timeout", 30],
    [".legacy.env.PORT", 8080],
    [".legacy.env.TOKEN", undefined],
    [".legacy.headers.authorization", { evn: "TOKEN" }],
    [".legacy.reset", "POST /reset"],
    [".legacy.reset", { request: "/reset" }],
    [".legacy.reset", { comand: ["make"] }],
    [".legacy.reset", { command: "make" }],
    [".legacy.reset", { request: "POST /reset", command: ["make"] }],
    [".candidate", { url: "http://127.0.0.1:2" }],
    [".candidate", { url: "http://127.0.0.1:2", source: ["src"] }],
    [".candidate.sources", "src/**"],
    [".legacy.effects.bus", "kafka"],
    [".legacy.effects.bus", { ...tap, kind: undefined }],
    [".legacy.effects.bus", { ...tap, kind: "kafak" }],
    [".legacy.effects.bus", { kind: "kafka", url: "h:1", topic: "orders" }],
    [".legacy.effects.bus", { kind: "kafka", url: "h:1", tables: ["a"] }],
    [".legacy.effects.bus", { ...tap, sasl: "PLAIN" }],
    [".legacy.effects.bus", { ...tap, url: 9092 }],
    [".legacy.effects.bus", { ...tap, url: { adress: "bus" } }],
    [".legacy.effects.db", { kind: "postgresql", url: "h:1" }],
    [".legacy.effects.db", { kind: "postgres", url: "h:1", outbox: { table: "outbox" } }],
    [".legacy.effects.own", { kind: "custom", tap: () => {} }],
    [".masking.exempt", [{ field: "email" }]],
    [".masking.exempt", ["email"]],
    [".oracles.paid", { kind: "setlement", feed: { csv: "a.csv" } }],
    [".oracles.paid", { kind: "settlement", feed: {} }],
    ["workLedger", "postgres://db"],
    ["store", { s3: { buckt: "b" } }],
  ]
  const lines = cases.map(([place, value]) => {
    const written = JSON.stringify(value)?.slice(0, 100)
    return `${place} = ${written}\n  ${faults(withValue(place, value))}\n`
  })
  await expect(lines.join("")).toMatchFileSnapshot("samples/faults.txt")
})

it("lists the first eight faults, and counts the rest", () => {
  const units = Object.fromEntries(Array.from({ length: 11 }, (_, at) => [`unit${at}`, at]))
  expect(faults(withValue(".units", units))).toMatch(/unit7 should be an object\. \| … and 3 more\.$/)
})

it.each([null, 1, () => ({}), []])("refuses %s as the whole configuration", (config) => {
  expect(faults(config)).toMatch(/^The default export should be an object|^adapters is missing/)
})

it("never repeats a value", () => {
  const place = fc.constantFrom(
    ...["", ".url", ".command", ".headers", ".headers.a", ".env.A", ".reset", ".timeoutMs", ".effects.bus"].map(
      (end) => `.legacy${end}`,
    ),
    ...["workLedger", "workLedger.url", "triage.webhook", "advisory", ".recorder", ".critical", ".oracles.paid"],
  )
  const key = fc.constantFrom(
    "kind",
    "url",
    "env",
    "password",
    "sasl",
    "request",
    "command",
    "apiKey",
    "feed",
    "path",
    "other",
  )
  const value = fc.anything({ key, values: [fc.constantFrom(SECRET, SECRET, "kafka", "postgres", 1)], maxDepth: 2 })
  fc.assert(
    fc.property(place, value, (at, found) => !faults(withValue(at, found)).includes(SECRET)),
    { seed: 1, numRuns: 400 },
  )
})
