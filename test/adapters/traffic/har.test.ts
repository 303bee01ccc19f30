import { expect, test } from "vitest"
import { refusal, requests, responses, sample, saved } from "./reading.ts"

const har = (...entries: unknown[]) => saved("traffic.har", { log: { entries } })
const pairs = (object: object) => Object.entries(object).map(([name, value]) => ({ name, value }))
const get = (url: string, more = {}, rest = {}) => ({ request: { method: "GET", url, ...more }, ...rest })
const post = (postData: object, more = {}) => get("http://a.example/", { method: "POST", postData, ...more })

test("gives requests without transport headers, and decoded responses without their encoding", async () => {
  expect(await requests(sample("shop.har"))).toEqual([
    "GET /api/items?kind=mug&q=caf%C3%A9 | accept: application/json",
    'POST /api/orders | content-type: application/json | {"note":"café","cents":1.50}',
  ])
  expect(await responses(sample("shop.har"))).toEqual([
    { status: 200, headers: [["content-type", "application/json"]], body: Buffer.from("[]") },
    { status: 201, headers: [], body: Buffer.alloc(0) },
  ])
})

test.each([
  ["http://a.example/a/../b//c/%2e?x='1'&y=%zz&[z]=|#top", "/a/../b//c/%2e?x='1'&y=%zz&[z]=|"],
  ["http://a.example?", "/?"],
  ["http://a.example/a b/@c\r\n", "/a%20b/@c%0D%0A"],
  ["http://[::1]:8080//x", "//x"],
])("keeps the spelling of %j", async (url, path) => {
  expect(await requests(har(get(url)))).toEqual([`GET ${path}`])
})

test("joins HTTP/2 cookies, drops hop-by-hop headers, and sends a URL's user as basic authorization", async () => {
  const headers = [
    ...pairs({ cookie: "a=1", Connection: "x-hop", "X-Hop": 1, TE: "trailers" }),
    ...pairs({ cookie: "b=2" }),
  ]
  expect(await requests(har(get("http://ann:p%40@a.example/", { headers })))).toEqual([
    `GET / | cookie: a=1; b=2 | authorization: Basic ${btoa("ann:p@")}`,
  ])
})

test("builds a body from params, whether the exporter decoded them or not", async () => {
  const [form, parts] = await requests(
    har(
      post({ params: pairs({ a: "x%40y+z", b: "1+1 & 100%" }) }),
      post({ mimeType: "multipart/form-data; boundary=old", params: pairs({ a: "1" }) }),
    ),
  )
  expect(form).toBe("POST / | content-type: application/x-www-form-urlencoded | a=x%40y+z&b=1%2B1+%26+100%25")
  expect(parts).toMatch(/boundary=(\S+) \| --\1\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--\1--\r\n$/)
})

test("sends entries in the order in which they started, and without the validators of a cached answer", async () => {
  const cached = get(
    "/b",
    { headers: pairs({ "If-None-Match": "1" }) },
    { startedDateTime: "2027-01-02T10:00:00Z", response: { status: 304 } },
  )
  const earlier = get("/a", { queryString: pairs({ q: "1" }) }, { startedDateTime: "2027-01-02T10:30:00+01:00" })
  expect(await requests(har(cached, earlier))).toEqual(["GET /a?q=1", "GET /b"])
})

test("names each entry that cannot be used", async () => {
  const file = har(
    get("http://ads.example/", {}, { response: { status: 0, _error: "net::ERR_BLOCKED_BY_CLIENT" } }),
    get("data:image/png;base64,AAAA"),
    get("wss://b.example/"),
    post({}, { headers: pairs({ "content-length": "9" }) }),
    post({ params: [{ name: "f", fileName: "a.png" }] }),
    get("/", { headers: pairs({ a: "1\r\nb: 2" }) }),
    { request: { method: "GET" } },
    null,
  )
  expect(await requests(file)).toEqual([
    "entry 1: the browser blocked it",
    "entry 2: its URL is not an http or https one",
    "entry 3: its URL is not an http or https one",
    "entry 4: the export left out its body",
    "entry 5: the export left out the file that it uploads",
    "entry 6: it has a header that HTTP does not allow",
    "entry 7: its request.url is missing or malformed",
    "entry 8: it is not an object",
  ])
})

test("lists several hosts, and reads the chosen one", async () => {
  const file = har(get("http://b.example:81/1"), get("https://A.example/2"), get("https://a.example:443/3"))
  expect(await refusal(file)).toMatch(/a\.example \(2 requests\), b\.example:81 \(1 request\)\.\n.*--host a\.example$/)
  expect(await requests(file, "https://a.example/")).toEqual(["entry 1: it is for another host", "GET /2", "GET /3"])
  expect(await refusal(file, "c.example")).toMatch(/no request for c\.example\. It has a\.example/)
})
