import { createServer } from "node:http"

const HANDLING_CENTS = 250

const postage = (path: string): object | undefined => {
  const [, zone, grams] = /^\/postage\/(home|abroad)\/([1-9]\d{0,4})(\?|$)/.exec(path) ?? []
  if (zone === undefined) return undefined
  const steps = Math.ceil(Number(grams) / 500)
  return { steps, price: (HANDLING_CENTS + steps * (zone === "home" ? 110 : 435)) / 100 }
}

createServer((request, response) => {
  const found = postage(request.url!)
  response.writeHead(found === undefined ? 404 : 200, { "content-type": "application/json" })
  response.end(JSON.stringify(found ?? { error: "no such tariff" }))
}).listen(Number(process.env["PORT"]), "127.0.0.1")
