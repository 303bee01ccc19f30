import { createServer, type IncomingMessage } from "node:http"
import { json } from "node:stream/consumers"
import { consume, relayOutbox } from "./bus.ts"
import { type Basket, checkout, Refused } from "./checkout.ts"
import { runScript } from "./database.ts"
import * as reads from "./reads.ts"
import { refund } from "./refund.ts"

type Answer = readonly [status: number, body?: unknown, headers?: Record<string, string>]

const one = ([found]: Array<object>, what: string): Answer =>
  found ? [200, found] : [404, { error: `no such ${what}` }]

const isBasket = ({ accountId, sku, paymentMethod, quantity }: Basket): boolean =>
  [accountId, sku, paymentMethod].every((text) => typeof text === "string") &&
  Number.isInteger(quantity) &&
  quantity > 0

const place = async (request: IncomingMessage): Promise<Answer> => {
  const basket = (await json(request).catch(() => Promise.reject(new Refused(400, "malformed JSON")))) as Basket
  if (!isBasket(basket)) throw new Refused(422, "invalid order")
  const id = await checkout(basket)
  return [201, (await reads.order(id))[0], { location: `/orders/${id}` }]
}

const route = async (request: IncomingMessage): Promise<Answer> => {
  const { pathname, searchParams } = new URL(request.url!, "http://orders")
  const [, collection, id = "", rest] = pathname.split("/").map(decodeURIComponent)
  const named = collection === "internal" || id === "" ? pathname : `/${collection}/:id${rest ? `/${rest}` : ""}`
  switch (`${request.method} ${named}`) {
    case "GET /products":
      return [200, await reads.products()]
    case "GET /products/:id":
      return one(await reads.product(id), "product")
    case "GET /orders/:id":
      return one(await reads.order(Number.parseInt(id) || 0), "order")
    case "GET /accounts/:id/orders":
      return [200, await reads.ordersOf(id)]
    case "GET /internal/billing-events":
      return [200, { events: await reads.billingEvents(Number(searchParams.get("after"))) }]
    case "POST /checkout":
      return place(request)
    case "POST /_reset":
      await runScript("seed.sql")
      return [204]
    default:
      return [404, { error: "no such route" }]
  }
}

const answerTo = (cause: unknown): Answer => {
  if (cause instanceof Refused) return [cause.status, { error: cause.message }]
  console.error(cause)
  return [500, { error: "internal error" }]
}

await runScript("schema.sql")
await runScript("seed.sql")
await consume("payment.refunded", refund)

createServer(async (request, response) => {
  const [status, body, headers] = await route(request).catch(answerTo)
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body))
}).listen(Number(process.env["PORT"]), "127.0.0.1")

await relayOutbox()
