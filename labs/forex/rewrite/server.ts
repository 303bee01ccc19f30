import { randomUUID } from "node:crypto"
import { createServer } from "node:http"
import { CURRENCIES, type Currency, midRate, quote } from "./money.ts"

interface Reply {
  readonly status: number
  readonly body: object
  readonly headers?: Record<string, string>
}

class Refusal {
  constructor(
    readonly status: number,
    readonly error: string,
  ) {}
}

const currency = (text: string | null, status: number): Currency => {
  const name = (text ?? "").toUpperCase()
  const known = CURRENCIES.find((code) => code === name)
  if (known === undefined) throw new Refusal(status, `unknown currency: ${name}`)
  return known
}

const rates = (code: string, query: URLSearchParams): Reply => {
  const base = currency(code, 404)
  const symbols = query.get("symbols")?.replace(/,+$/, "")
  const wanted =
    symbols === undefined ? CURRENCIES : symbols === "" ? [] : symbols.split(",").map((s) => currency(s, 422))
  const table = Object.fromEntries(wanted.map((to) => [to, midRate(base, to)]))
  return { status: 200, body: { base, rates: table, generated_at: new Date() } }
}

const convert = (query: URLSearchParams): Reply => {
  const from = currency(query.get("from"), 422)
  const to = currency(query.get("to"), 422)
  const written = query.get("amount") ?? ""
  if (!/^\d{1,9}(\.\d{1,3})?$/.test(written)) throw new Refusal(422, "amount must be a positive number")
  const amount = Number(written)
  return {
    status: 200,
    headers: { "cache-control": "no-store" },
    body: { quote_id: randomUUID(), from, to, amount, ...quote(from, to, amount), generated_at: new Date() },
  }
}

const route = ({ pathname, searchParams }: URL): Reply => {
  try {
    const base = /^\/rates\/([^/]+)$/.exec(pathname)?.[1]
    if (base !== undefined) return rates(base, searchParams)
    if (pathname === "/convert") return convert(searchParams)
    return { status: 404, headers: { "x-cascade": "pass" }, body: { error: "not found" } }
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown
    return { status: thrown.status, body: { error: thrown.error } }
  }
}

createServer((request, response) => {
  const { status, headers, body } = route(new URL(`http://forex${request.url}`))
  response.writeHead(status, { "content-type": "application/json", "x-content-type-options": "nosniff", ...headers })
  response.end(JSON.stringify(body))
}).listen(Number(process.env["PORT"]), "127.0.0.1")
