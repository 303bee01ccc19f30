import { expect, test } from "vitest"
import { refusal, requests, sample, saved } from "./reading.ts"

const line = (request: string, start = "::1 - -") =>
  `${start} [02/Jan/2027:10:00:00 +0000] "${request}" 200 1 "-" "-" 0.003\n`

test("reads the combined and common formats, with their escapes", async () => {
  expect(await requests(sample("access.log"))).toEqual([
    'GET /api/items?kind=mug&q=caf%C3%A9 | referer: https://shop.example/ | user-agent: Agent "7"',
    "line 2: a log does not hold the body of a POST, PUT or PATCH",
    "HEAD /health",
  ])
})

test("names the lines that log no request", async () => {
  const file = saved(
    "log",
    `starting up\n${line("GET /\\x22a\\x22 HTTP/2.0", "nginx[7]: ::1 - -")}\n${line("\\x16\\x03")}${line("-")}`,
  )
  expect(await requests(file)).toEqual([
    "line 1: it is not in the common or combined log format",
    'GET /"a"',
    "line 4: it logs no request for a path",
    "line 5: it logs no request for a path",
  ])
})

test("tells virtual hosts apart", async () => {
  const file = saved(
    "log",
    line("GET /a HTTP/1.1", "a.example:443 ::1 - -") + line("GET /b HTTP/1.1", "b.example:80 ::1 - -"),
  )
  expect(await refusal(file)).toContain("several hosts")
  expect(await requests(file, "b.example")).toEqual(["line 1: it is for another host", "GET /b"])
})
