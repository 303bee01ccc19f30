// The service under every benchmark. It runs as a process of its own, on one port for each side, and prints the two.
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { noisy, regressed } from "./noisy.ts"
import { order, served } from "./orders.ts"

/** Orders repeat after this many, so that serving one costs next to nothing. Their paths do not. */
const DISTINCT = 20_000
const LIFETIME_MS = 3_600_000

const orders = Array.from({ length: DISTINCT }, (_, number) => JSON.stringify(order(number)))
const orderAt = (number: number): string => orders[number % DISTINCT]!

const xml = (name: string, value: unknown): string => {
  if (Array.isArray(value)) return value.map((item) => xml(name, item)).join("")
  const inner =
    typeof value === "object" && value !== null
      ? Object.entries(value)
          .map((member) => xml(...member))
          .join("")
      : value
  return `<${name}>${inner}</${name}>`
}

const person = (number: number): object => ({
  firstName: `First${number}`,
  lastName: `Last${number}`,
  email: `person${number}@mail.example`,
  phone: `+1 202 555 01${String(number % 100).padStart(2, "0")}`,
  address: { street: `${number} Test Street`, postalCode: String(10_000 + (number % 9000)) },
  cardNumber: "4111111111111111",
})

const JSON_TYPE = "application/json"

type Route = (number: number, isCandidate: boolean) => readonly [type: string, body: string]

const ROUTES: Readonly<Record<string, Route>> = {
  orders: (number) => [JSON_TYPE, served(orderAt(number))],
  // A rewrite that writes its members in another order, so that no text lines up with the recording.
  respelled: (number, isCandidate) => {
    const body = served(orderAt(number))
    return [JSON_TYPE, isCandidate ? body.replace(/^\{("requestId":"[^"]*"),(.*)\}$/, "{$2,$1}") : body]
  },
  wrong: (number, isCandidate) => [
    JSON_TYPE,
    served(orderAt(number).replace('"totalCents":', isCandidate ? '"totalCents":1' : "$&")),
  ],
  large: (count) => [JSON_TYPE, served(`{"orders":[${Array.from({ length: count }, (_, at) => orderAt(at)).join()}]}`)],
  shuffled: (count) => {
    const rows = Array.from({ length: count }, (_, at) => ({
      row: { sku: `S${at}`, cents: at % 977 },
      rank: Math.random(),
    }))
    return [JSON_TYPE, served(JSON.stringify({ rows: rows.sort((a, b) => a.rank - b.rank).map(({ row }) => row) }))]
  },
  wide: (count) => [
    JSON_TYPE,
    served(JSON.stringify(Object.fromEntries(Array.from({ length: count }, (_, at) => [`at${at}`, Date.now()])))),
  ],
  people: (number) => [
    JSON_TYPE,
    served(JSON.stringify({ customers: Array.from({ length: 8 }, (_, at) => person(number * 8 + at)) })),
  ],
  xml: (number) => ["application/xml", xml("order", JSON.parse(served(orderAt(number))))],
  form: (number) => {
    const fields = Object.entries(JSON.parse(served(orderAt(number))) as object).map(([name, value]) => [
      name,
      typeof value === "string" ? value : JSON.stringify(value),
    ])
    return ["application/x-www-form-urlencoded", new URLSearchParams(fields as Array<[string, string]>).toString()]
  },
  noisy: (number) => [JSON_TYPE, JSON.stringify(noisy(number))],
  regressed: (number, isCandidate) => [JSON_TYPE, JSON.stringify(isCandidate ? regressed(number) : noisy(number))],
  created: () => [JSON_TYPE, served(`{"id":"${randomUUID()}"}`)],
}

const ports: Array<number> = []
for (const isCandidate of [false, true]) {
  const server = createServer(({ url }, response) => {
    const [, route, number] = url!.split("/")
    const [type, body] = ROUTES[route!]!(Number(number), isCandidate)
    response.writeHead(200, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  ports.push((server.address() as AddressInfo).port)
}
console.log(ports.join(" "))
process.stdin.resume().on("end", () => process.exit())
setTimeout(() => process.exit(), LIFETIME_MS)
