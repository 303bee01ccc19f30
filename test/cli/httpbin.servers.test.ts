import { afterAll, expect, it } from "vitest"
import { daemon, installed } from "../support/daemon.ts"
import { Project } from "../support/project.ts"
import { freePort } from "../support/servers.ts"

const READS = `/ /get?a=1&b=two /headers /ip /user-agent /uuid /anything/x?y=z /json /xml /html /robots.txt /deny /encoding/utf8 /gzip
  /deflate /brotli /image/png /image/svg /bytes/64 /stream/3 /stream-bytes/64 /range/32 /base64/aGVsbG8= /links/3/1
  /forms/post /status/418 /status/204 /redirect/2 /absolute-redirect/1 /relative-redirect/1 /response-headers?X-A=1 /cache /cache/60
  /etag/abc /cookies/set?flavour=oatmeal /cookies /cookies/delete?flavour= /cookies /basic-auth/u/p /bearer /digest-auth/auth/u/p /missing`

const WRITES = [
  'POST /post\nContent-Type: application/json\n\n{"email":"someone@example.com","n":1.50}',
  "PUT /put\nContent-Type: application/x-www-form-urlencoded\n\na=1&password=correct-horse",
  "DELETE /delete\nAuthorization: Bearer abcdefghijklmnop",
  'POST /post\nContent-Type: multipart/form-data; boundary=b\n\n--b\nContent-Disposition: form-data; name="q"\n\n1\n--b--',
]

async function httpbin() {
  const port = await freePort()
  installed("/usr/lib/python3/dist-packages/httpbin")
  const server = await daemon(
    ["/usr/bin/python3", "-m", "flask", "--app", "httpbin", "run", "--host", "127.0.0.1", "--port", String(port)],
    port,
  )
  stops.push(server.stop)
  return `http://127.0.0.1:${port}`
}
const stops: Array<() => Promise<void>> = []
afterAll(() => Promise.all(stops.map((stop) => stop())))

it("finds httpbin at PARITY with a second instance of itself, under the proposed rules alone", async () => {
  const [legacy, candidate] = await Promise.all([httpbin(), httpbin()])
  const project = new Project()
  const requests = [...READS.split(/\s+/).map((path) => `GET ${path}`), ...WRITES]
  project.write("all.http", requests.join("\n\n###\n"))
  project.configure({
    adapters: {
      bin: {
        legacy: { url: legacy },
        candidate: { url: candidate, sources: ["all.http"] },
        units: { all: { mutations: true } },
      },
    },
  })
  await project.must("mask", "approve", "bin", "all", "--by", "test", "--reason", "made-up data")
  await project.must("record", "bin", "all", "--from", "all.http")
  expect((await project.run("selfcheck", "bin")).code).toBe(4)
  await project.must("selfcheck", "bin", "--accept", "--reason", "random by design")
  expect(await project.ci("verify", "bin", "all")).toMatchObject({ verdict: "PARITY", sampleSize: requests.length })
})
