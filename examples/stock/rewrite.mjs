import { openSync, writeSync } from "node:fs"
import { createServer } from "node:http"

const STOCK = 2
const journal = openSync("rewrite.log", "a")
const announce = (topic, event) => writeSync(journal, `${topic} ${JSON.stringify(event)}\n`)
let reserved = 0

const reserve = () => {
  if (reserved === STOCK) return 409
  announce("stock.reserved", { left: STOCK - ++reserved })
  if (reserved === STOCK) announce("stock.exhausted", {})
  return 200
}

const release = () => {
  reserved = 0
  return 200
}

createServer((request, response) => {
  response.statusCode = request.method === "DELETE" ? release() : reserve()
  response.end()
}).listen(process.env.PORT, "127.0.0.1")
