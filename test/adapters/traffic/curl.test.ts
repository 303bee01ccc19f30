import { FastCheck } from "effect"
import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { curlCommands } from "../../../src/adapters/traffic/shell.ts"
import { shellWord } from "../../../src/kernel/model/text.ts"
import { requests, sample, saved } from "./reading.ts"

const read = (text: string) => requests(saved("commands.txt", text, { "body.txt": "a=1\nb" }))
const INVALID = "it is not valid shell (look at its quotes and brackets)"
const FORM = "content-type: application/x-www-form-urlencoded"

test("reads a script with variables, continuations and pipes", async () => {
  expect(await requests(sample("shop.sh"))).toEqual([
    "GET /api/items?kind=mug&q=caf%C3%A9 | Accept: application/json",
    'POST /api/orders | Content-Type: application/json | {"note":"café","cents":1.50}',
  ])
})

test.each([
  ["curl -sSLXPUT a.example/x -da=1 -d b=2 -o out 2>&1 >log", [`PUT /x | ${FORM} | a=1&b=2`]],
  ["curl -G a.example/x?a=1 --data-urlencode 'q=a b&c' -d n=1", ["GET /x?a=1&q=a+b%26c&n=1"]],
  ["curl --json '{}' a.example", ["POST / | content-type: application/json | accept: application/json | {}"]],
  [
    "$ curl -I a.example -u ann:pw -b a=1 -b jar -H 'E;' -A x -H User-Agent:",
    [`HEAD / | E:  | authorization: Basic ${btoa("ann:pw")} | cookie: a=1`],
  ],
  [
    String.raw`curl 'http://a.example/?f\[a\]=1' --data-raw $'it\'s\n\u00e9\xc3\xa9' ;`,
    [`POST /?f[a]=1 | ${FORM} | it's\néé`],
  ],
  ['curl a.example -d "a\n\\"\\$b\\n" # note', [`POST / | ${FORM} | a\n"$b\\n`]],
  ["curl a.example/1 a.example/2 && curl a.example/?a=1&b=2", ["GET /1", "GET /2", "GET /?a=1&b=2"]],
  ["curl a.example -d @body.txt\ncurl a.example/ -T body.txt", [`POST / | ${FORM} | a=1b`, "PUT /body.txt | a=1\nb"]],
  ['curl "$BASE_URL/a"', ["GET /a"]],
  [
    'curl ^"http://a.example/?a=1^&b=2^" ^\n  --data-raw ^"^{^\\^"a^\\^":^\n\n1^}^" &\ncurl a.example/2',
    [`POST /?a=1&b=2 | ${FORM} | {"a":\n1}`, "GET /2"],
  ],
  ['curl "http://a.example/" --data-raw "{""a"":""""}" -H "A: "%"41"', [`POST / | A: %41 | ${FORM} | {"a":""}`]],
  [
    'B="${1:-http://a.example/v1}"\nR=$(curl -s "$B/a" \\\n -H "A: 1")\nI=$(echo "$R" | cut -d\'"\' -f4)\necho "it\'s $I"\nif curl "$B/b"; then curl "$B/$I"; fi',
    ["GET /v1/a | A: 1", "GET /v1/b", "line 6: the variable I has no value (set HARNESS_VAR_I)"],
  ],
  [
    "N=1\ncurl a.example --data-binary @- <<END\nit's $N\nEND\ncurl a.example/2",
    [`POST / | ${FORM} | it's 1\n`, "GET /2"],
  ],
  [
    "List them (all):\n```sh\ncurl a.example/1 --no-location\n```\ncurl a.example/2\n  -H 'A: 1'",
    [`line 1: ${INVALID}`, "GET /1", "line 5: it lacks a \\ before its next line"],
  ],
])("reads %j", async (text, expected) => {
  expect(await read(text)).toEqual(expected)
})

test("builds a multipart form", async () => {
  const [request] = await read("curl a.example -F a=1 -F 'f=@body.txt;type=text/csv'")
  expect(request).toContain('name="a"\r\n\r\n1\r\n')
  expect(request).toContain('name="f"; filename="body.txt"\r\nContent-Type: text/csv\r\n\r\na=1\nb\r\n')
})

test.each([
  ['curl a.example -H "A: $TOKEN"', "the variable TOKEN has no value (set HARNESS_VAR_TOKEN)"],
  ["curl a.example --digest", "its argument 2 is an option that cannot be replayed"],
  ["curl a.example -d @-", "it reads standard input"],
  ["curl a.example/[1-9]", "its URL is a curl range or list (add -g if it is meant as it stands)"],
  ["curl a.example -H A: b", "one of its arguments is neither an option nor a URL"],
  ["curl a.example -d 'a\ncurl b.example", INVALID],
])("skips %j", async (text, why) => {
  expect(await read(text)).toEqual([`line 1: ${why}`])
})

test("runs no substitution and no other command", async () => {
  const mark = path.join(path.dirname(saved("x", "")), "ran")
  expect(await read(`curl "a.example/$(touch ${mark})"\ncurl a.example/\`touch ${mark}\`\ntouch ${mark}`)).toEqual([
    "line 1: it uses a shell substitution, which is never run",
    "line 2: it uses a shell substitution, which is never run",
  ])
  expect(fs.existsSync(mark)).toBe(false)
})

test("any words come back from their quoted form", () => {
  const word = FastCheck.string({ unit: FastCheck.constantFrom(..."a \n\\'\"$`#;&|<>(){}é\u00a0") })
  const property = FastCheck.property(FastCheck.array(word), (words) => {
    const script = ["curl", ...words].map(shellWord).join(" ")
    expect([...curlCommands(script, () => undefined)]).toEqual([{ line: 1, args: words }])
  })
  FastCheck.assert(property, { seed: 11, numRuns: 500 })
})

test("counts lines across the pieces of a long script", () => {
  const script = `A=1\n${`curl ${"a".repeat(400_000)}\n`.repeat(4)}curl $A`
  expect([...curlCommands(script, () => undefined)].slice(3)).toMatchObject([{ line: 5 }, { line: 6, args: ["1"] }])
})
