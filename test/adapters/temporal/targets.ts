import { once } from "node:events"
import http from "node:http"

/** A legacy service and a rewrite that gets a few widgets wrong. They note which machine sent each request. */
export async function startTargets() {
  const servers = [false, true].map((drifted) =>
    http.createServer((request, response) => {
      const seen = { method: request.method, path: request.url, machine: request.headers["x-machine"] }
      targets.seen.push(seen)
      targets.waiting++
      response.on("close", () => targets.waiting--)
      if (targets.intercept?.(seen)) return
      const n = Number(seen.path.split("/").at(-1))
      const body = { name: `widget ${n}`, owner: `user${n}@example.org`, cents: drifted && n % 1000 === 50 ? 0 : n }
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body))
    }),
  )
  await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")))
  const [legacy, candidate] = servers.map((server) => `http://127.0.0.1:${server.address().port}`)
  const targets = {
    legacy,
    candidate,
    seen: [],
    /** How many requests are open. */
    waiting: 0,
    /** A request for which it gives true is never answered. */
    intercept: undefined,
    stop: () => servers.forEach((server) => server.close().closeAllConnections()),
  }
  return targets
}
