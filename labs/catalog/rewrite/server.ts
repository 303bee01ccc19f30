import { readFileSync } from "node:fs"
import { createServer } from "node:http"
import { filter, paginate, type Row, sort } from "./query.ts"

const database = readFileSync(new URL("../legacy/db.json", import.meta.url), "utf8")
const { products } = JSON.parse(database) as { products: ReadonlyArray<Row> }

const HEADERS = {
  "content-type": "application/json; charset=utf-8",
  "cache-control": "no-cache",
  pragma: "no-cache",
  expires: "-1",
  vary: "Origin, Accept-Encoding",
  "access-control-allow-credentials": "true",
  "x-content-type-options": "nosniff",
}

createServer((request, response) => {
  const url = new URL(`http://${request.headers.host}${request.url}`)
  const send = (status: number, body: unknown, headers = {}): void =>
    void response.writeHead(status, { ...HEADERS, ...headers }).end(JSON.stringify(body))
  if (url.pathname === "/products") {
    const { rows, headers } = paginate(sort(filter(products, url.searchParams), url.searchParams), url)
    return send(200, rows, headers)
  }
  const product = products.find(({ id }) => url.pathname === `/products/${id}`)
  return product === undefined ? send(404, {}) : send(200, product)
}).listen(Number(process.env["PORT"]), "127.0.0.1")
