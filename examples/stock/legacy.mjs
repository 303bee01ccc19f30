import fs from "node:fs"
import http from "node:http"

const journal = fs.openSync("legacy.log", "a")
let left = 2

http
  .createServer((request, response) => {
    if (request.method === "DELETE") left = 2
    else if (left === 0) response.statusCode = 409
    else {
      left--
      fs.writeSync(journal, `stock.reserved {"left":${left}}\n`)
      if (left === 0) fs.writeSync(journal, "stock.exhausted {}\n")
    }
    response.end()
  })
  .listen(process.env.PORT, "127.0.0.1")
