import path from "node:path"
import { afterEach, expect, test, vi } from "vitest"
import { entries, requests, sample, saved, shown } from "./reading.ts"

const read = (text: string, beside = {}) => requests(saved("requests.http", text, beside))
afterEach(() => void vi.unstubAllEnvs())

test("reads variables, comments, bodies and jobs", async () => {
  expect(await requests(sample("shop.http"))).toEqual([
    "GET /api/items?kind=mug&q=caf%C3%A9 | Accept: application/json",
    'POST /api/orders | Content-Type: application/json | {\n  "note": "café",\n  "cents": 1.50\n}',
    "JOB /expire",
  ])
})

test.each([
  [
    "GET /a\nGET /b\n\nget /c\n/d\nDELETE /e\n\nGET /f",
    ["GET /a", "GET /b", "GET /c", "GET /d", "DELETE /e", "GET /f"],
  ],
  ["PUBLISH /bus/order.cancel\n\n{}", ["PUBLISH /bus/order.cancel | {}"]],
  ["GET /a\n  ?x=1\n  &y=2 HTTP/1.1\n# off: 1\nA: b", ["GET /a?x=1&y=2 | A: b"]],
  ["GET /{{a}}\n###\n@a = {{b}}1\n@b = x\n###\n@b = y/\nGET /{{ a }}/{{%b}}", ["GET /x1", "GET /y/1/y%2F"]],
  ["GET /a?\n  x=1&\n  y=http://b\n  HTTP/1.1\nHost: https://a.example", ["GET /a?x=1&y=http://b"]],
  [
    "POST /a\nContent-Type: application/x-www-form-urlencoded\n\na = 1 &\nb = 2",
    ["POST /a | Content-Type: application/x-www-form-urlencoded | a=1&b=2"],
  ],
  ["GET {{scheme}}://{{host}}:{{port}}/a", ["GET /a"]],
  ["GET /a\nAuthorization: Basic ann pw", [`GET /a | Authorization: Basic ${btoa("ann:pw")}`]],
  [
    "POST /a\nContent-Type: application/x-www-form-urlencoded\n\na=1\n&b=2",
    ["POST /a | Content-Type: application/x-www-form-urlencoded | a=1&b=2"],
  ],
  [
    "POST /a\nContent-Type: multipart/mixed\n\n--b\n\n1\n--b--",
    ["POST /a | Content-Type: multipart/mixed | --b\r\n\r\n1\r\n--b--\r\n"],
  ],
  ["POST /a\nContent-Type: text/plain\n\nGET /b\n# kept", ["POST /a | Content-Type: text/plain | GET /b\n# kept"]],
  ["POST /a\nContent-Type: text/markdown\n\n# Title\ntext", ["POST /a | Content-Type: text/markdown | # Title\ntext"]],
  ['POST /a\n\n{"a":{"b":1}}\n\n# The next one\n\n###\nGET /b\n\n// why', ['POST /a | {"a":{"b":1}}', "GET /b"]],
  ["< {%\n run()\n%}\nPOST /a\n\n1\n\n> {%\n run()\n%}\n>> out.json", ["POST /a | 1"]],
  [
    'GRAPHQL /q\n\n{ a }\n\n{"n":1}',
    ['POST /q | content-type: application/json | {"query":"{ a }","variables":{"n":1}}'],
  ],
  ["GET /a\n###\ncurl http://a.example/b -H 'A: 1' \\\n  -H 'B: 2'", ["GET /a", "GET /b | A: 1 | B: 2"]],
])("reads %j", async (text, expected) => {
  expect(await read(text)).toEqual(expected)
})

test.each([
  ["GET /{{id}}", "the variable id has no value (set HARNESS_VAR_id)"],
  ["GET /{{4111111111111111}}", "it uses a variable that has no value"],
  ["GET /{{made.response.body.$.id}}", "it reads the answer of a request that no `# @name` above it names"],
  ["GET /{{a}}\n@a = {{a}}{{a}}", "its variables refer to one another without end"],
  ["POST /a\nA: 1\n[1]", "a line among its headers has no colon (a body needs an empty line before it)"],
  ["GET items", "its path does not start with a slash"],
  ["hello", "it does not start with a request line"],
  ["POST /a\n\n< ./none.json", "it names a file that is not there"],
])("skips %j", async (text, why) => {
  expect(await read(text)).toEqual([`line 1: ${why}`])
})

test("takes variables from the environment only under their prefix, and generates the usual ones", async () => {
  vi.stubEnv("HARNESS_VAR_api_key", "k")
  vi.stubEnv("PRIVATE", "p")
  expect(
    await read("@api-key = old\nGET /{{api-key}}\nGET /{{$processEnv PRIVATE}}\nGET /{{$guid}}/{{$randomInt 5 6}}"),
  ).toEqual([
    "GET /k",
    "line 3: the variable PRIVATE has no value (set HARNESS_VAR_PRIVATE)",
    expect.stringMatching(/^GET \/[\da-f-]{36}\/5$/),
  ])
})

test("includes a file beside it, but none from elsewhere", async () => {
  const elsewhere = path.resolve(saved("private.txt", "private"))
  expect(
    await read(`@n = 1\nPOST /a\n\n< ./b.txt\n###\nPOST /a\n\n<@ ./b.txt\n###\nPOST /a\n\n< ${elsewhere}`, {
      "b.txt": "{{n}}",
    }),
  ).toEqual(["POST /a | {{n}}", "POST /a | 1", expect.stringContaining("line 10: it names a file outside")])
})

test.each([
  ["GET /a/{{id}}", "GET /a/9007199254740993"],
  ["GET {{made.response.headers.Location}}", "GET /a/7"],
  ["PUT /a\n\n{{made.response.body.$.tags[1]['a b']}}", "PUT /a | {{id}}"],
  ["GET /{{made.response.body.$.none}}", "line 5: it reads a value that legacy's answer does not have"],
  ["GET /{{made.response.body.$..id}}", "line 5: it reads an answer by a path that is more than names and indexes"],
])("completes %j from an earlier answer", async (text, expected) => {
  const [made, next] = await entries(
    saved("a.http", `# @name made\nPOST /a\n###\n@id = {{made.response.body.$.id}}\n${text}`),
  )
  expect(shown(next.completed())).toBe("line 5: it reads the answer of a request that was not recorded")
  const body = Buffer.from('{"tags":[{},{"a b":"{{id}}"}],"id":9007199254740993}')
  made.answered({ status: 201, headers: [["location", "http://a.example/a/7"]], body })
  expect(shown(next.completed())).toBe(expected)
})
