// The service of the soak. With the argument `drifted`, a few of its balances are wrong.
import http from "node:http"

const drifted = process.argv.includes("drifted")

const server = http.createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://localhost")
  const n = Number(searchParams.get("n"))
  const balance = n * 7 + (drifted && n % 400 === 399 ? 1 : 0)
  // The address comes back only if the vault restored it.
  const body = { account: pathname.split("/").at(-1), balance, email: searchParams.get("email") }
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body))
})
server.listen(Number(process.env.PORT), "127.0.0.1", () => console.log(server.address().port))
