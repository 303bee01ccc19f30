import { Effect, Either, FastCheck, Stream } from "effect"
import fs from "node:fs"
import { gzipSync } from "node:zlib"
import { describe, expect, test } from "vitest"
import { readTraffic } from "../../../src/adapters/traffic/read.ts"
import { LIMITS } from "../../../src/kernel/model/limits.ts"
import { entries, reading, refusal, requests, sample, saved } from "./reading.ts"

const FORMATS = {
  "shop.har": "HAR",
  "shop.http": ".http",
  "shop.sh": "curl",
  "shop.postman_collection.json": "Postman",
  "cassette.yml": "VCR",
  "access.log": "access log",
  "openapi.yaml": "OpenAPI",
  "corpus.ndjson": "corpus",
}

const SAVED_AS: Record<string, (text: string) => string | Buffer> = {
  "a byte-order mark": (text) => `\ufeff${text}`,
  "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "big-endian UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  CR: (text) => text.replaceAll("\n", "\r"),
  "empty lines around it": (text) => `\n\n${text}\n\n`,
  "no last line end": (text) => text.trimEnd(),
  gzip: (text) => gzipSync(text),
}

const PIECES = [
  ..."\n\r\t \"'\\{}[]:,$`#&|@<>%^-0é\0\ud800",
  "{{",
  "}}",
  "###",
  "null",
  "\n\n",
  "$'",
  "*a",
  "&a ",
  "__proto__",
]

describe.each(Object.entries(FORMATS))("%s", (name, format) => {
  const text = fs.readFileSync(sample(name), "utf8")

  test("is known by its content, and can be read twice", async () => {
    const traffic = await Effect.runPromise(readTraffic(saved("unnamed", text), {}))
    const [first, second] = await Effect.runPromise(Effect.replicateEffect(Stream.runCollect(traffic.entries), 2))
    expect(traffic.format).toBe(format)
    expect([...first!]).toEqual(await entries(sample(name)))
    expect([...second!]).toEqual([...first!])
  })

  test.each(Object.keys(SAVED_AS))("reads the same with %s", async (way) => {
    const unplaced = async (file: string) => (await entries(file)).map(({ place: _, ...entry }) => entry)
    expect(await unplaced(saved(name, SAVED_AS[way]!(text)))).toEqual(await unplaced(sample(name)))
  })

  test("however it is damaged, gives sendable requests or a refusal that quotes nothing", async () => {
    const file = saved(name, "")
    const edit = FastCheck.tuple(FastCheck.nat(text.length), FastCheck.nat(6), FastCheck.constantFrom("", ...PIECES))
    const property = FastCheck.asyncProperty(FastCheck.array(edit, { minLength: 1, maxLength: 4 }), async (edits) => {
      fs.writeFileSync(
        file,
        edits.reduce((all, [at, cut, piece]) => all.slice(0, at) + piece + all.slice(at + cut), text),
      )
      const result = await Effect.runPromise(Effect.either(reading(file, "shop.example")))
      if (Either.isLeft(result)) return void expect(result.left.message).not.toMatch(/café|cents|made-up/)
      for (const entry of result.right) {
        if ("skipped" in entry) expect(entry.skipped).not.toMatch(/café|1\.50|made-up/)
        else
          expect([entry.request.path, ...entry.request.headers.flat()].join("")).toMatch(/^\/[\t\x20-\x7e\x80-\xff]*$/)
      }
    })
    await FastCheck.assert(property, { seed: 11, numRuns: 100 })
  })
})

test("the source covers the bytes and the host, not the name", async () => {
  const source = async (name: string, text: string, host?: string) =>
    (await Effect.runPromise(readTraffic(saved(name, text), { host }))).source
  const first = await source("a.http", "GET /a")
  expect(await source("b.http", "GET /a")).toBe(first)
  expect(await source("a.http", "GET /b")).not.toBe(first)
  expect(await source("a.http", "GET /a", "a.example")).not.toBe(first)
})

test("a line end that two chunks share is one line end", async () => {
  const file = saved("a.http", `${"GET /a\r\nA: ".padEnd(65_535, "x")}\r\nB: 1\r\n`)
  expect((await requests(file))[0]).toMatch(/x \| B: 1$/)
})

test("a request that is not UTF-8 is skipped, never sent garbled", async () => {
  expect(await requests(saved("a.http", Buffer.from("# café\nGET /a\nGET /café", "latin1")))).toEqual([
    "GET /a",
    "line 3: it holds bytes that are not UTF-8",
  ])
})

test.each([
  ["a.har", '{"log":\n{"private" 1}}', "is not valid JSON: it is malformed at line 2"],
  ["a.har", '{"log": [\n1,\n]}', "malformed at line 3"],
  ["a.json", "// private\n{}", "malformed at line 1"],
  ["a.yaml", "a:\n\tb: private", "at line 2: tab characters"],
  ["a.yaml", "a: *private", "is not valid YAML at line 1."],
  ["a.yaml", "a: 1\nb: [private\nc: 2", "is not valid YAML at line 3"],
  ["a.json", '{"private":1}', "is in no format"],
  ["a.txt", "private words", "is in no format"],
  ["a.http", " \n", "is empty"],
  ["a.log.gz", gzipSync("private").subarray(0, 14), "is a gzip file that ends early"],
])("refuses a bad %s (%#)", async (name, content, problem) => {
  const message = await refusal(saved(name, content))
  expect(message).toContain(problem)
  expect(message).not.toContain("private")
})

test("refuses what is no file", async () => {
  expect(await refusal(sample("none"))).toContain("does not exist")
  expect(await refusal(sample(""))).toContain("is not a regular file")
})

test.each([
  ["a.har", '{"log":', LIMITS.trafficFileBytes, "is larger than 400 MiB"],
  ["a.yaml", "openapi: 3", 64 << 20, "is larger than 64 MiB"],
  ["a.http", "GET /", LIMITS.bodyBytes, "larger than the limit of 128 MiB, at line 1"],
])("refuses %s past its limit", async (name, start, limit, problem) => {
  const file = saved(name, start)
  fs.truncateSync(file, limit + 1)
  expect(await refusal(file)).toContain(problem)
})

const harOf = (request: object, more = {}) => ({
  log: { entries: [{ request: { method: "POST", url: "/", ...request }, ...more }] },
})
const NO_TEXT = { toString: 1 }

test.each([
  [
    "a long form value",
    "a.har",
    () => harOf({ postData: { params: [{ name: "a", value: "%41".padEnd(2e7, "a") }] } }),
    "POST /",
  ],
  [
    "objects in place of text",
    "a.har",
    () => harOf({}, { startedDateTime: NO_TEXT, response: { status: 0, _error: NO_TEXT } }),
    "POST /",
  ],
  [
    "objects in place of text",
    "a.json",
    () => ({ item: [{ variable: [{ key: NO_TEXT, value: 1 }], request: { url: "/", auth: { type: NO_TEXT } } }] }),
    "GET /",
  ],
  ["deep lists", "a.har", () => `{"log":{"entries":[${"[".repeat(1e5)}${"]".repeat(1e5)}]}}`, "entry 1: it"],
  [
    "deep substitutions",
    "a.sh",
    () => `#!/bin/sh\n${"$(echo ".repeat(99)}${")".repeat(99)}`,
    "line 2: its substitutions",
  ],
  ["a long URL", "a.http", () => `GET /a\n${"&x=1\n".repeat(3e5)}`, "line 1: its URL is longer than 1 MiB"],
  ["a long run of spaces", "a.http", () => `POST /\n\n< ${" ".repeat(1e6)}<`, "POST /"],
])("takes %s in %s", async (_, name, content, start) => {
  expect((await requests(saved(name, content()))).map((request) => request.slice(0, start.length))).toEqual([start])
})

test("gives up a shell variable that doubles past the limit", async () => {
  expect(await requests(saved("a.sh", `A=x\n${"A=$A$A$A$A$A$A$A$A\n".repeat(20)}curl a.example/$A`))).toEqual([
    expect.stringMatching(/^line 22: /),
  ])
})
