import { createServer } from "node:http"

const isRight = process.argv[2] !== "wrong"
createServer(({ headers }, response) => {
  const isKnown = headers.authorization === "Bearer made-up-credential"
  const order = { at: new Date().toISOString(), email: "buyer@mail.example", totalCents: isRight ? 4899 : 4901 }
  response.writeHead(isKnown ? 200 : 401, { "content-type": "application/json" }).end(JSON.stringify(order))
}).listen(process.env.PORT, "127.0.0.1")
