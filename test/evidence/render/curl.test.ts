import { execFileSync } from "node:child_process"
import { expect, test } from "vitest"
import { curlLine } from "../../../src/evidence/render/curl.ts"
import { NO_BODY, type Request } from "../../../src/kernel/model/exchange.ts"

/** The arguments that a shell would hand to curl. */
const argumentsOf = (request: Partial<Request>) => {
  const line = curlLine({ method: "GET", path: "/", headers: [], body: NO_BODY, ...request })
  expect(line).not.toMatch(/\p{Cc}/u)
  const output = execFileSync("bash", ["-c", `curl() { printf '%s\\0' "$@"; }; TARGET=origin; ${line}`])
  return output.toString().split("\0").slice(1, -1)
}

test.each(['{"a":"it\'s $(echo no) `echo no` é"}', "@/etc/hosts", "a\nb\t'\\n\u001b7 😀"])(
  "the body %j reaches curl as it is",
  (text) => {
    expect(argumentsOf({ method: "POST", body: { kind: "text", text } })).toEqual([
      "-X",
      "POST",
      "origin/",
      "--data-raw",
      text,
    ])
  },
)

test("a path is sent as it was recorded", () => {
  expect(argumentsOf({ path: "/a/../b?c[0]=$d&e" })).toEqual(["--globoff", "--path-as-is", "origin/a/../b?c[0]=$d&e"])
})

test("headers that belong to the recorded connection are left out", () => {
  const headers = [
    ["Host", "old"],
    ["Connection", "close"],
    ["@file", "x"],
    ["X-Empty", ""],
    ["Accept", "*/*"],
  ] as const
  expect(argumentsOf({ method: "HEAD", headers })).toEqual(["--head", "origin/", "-H", "X-Empty;", "-H", "Accept: */*"])
})

test("a multipart body becomes form fields", () => {
  const part = {
    headers: [["content-disposition", 'form-data; name="note"']],
    body: { kind: "text", text: "@hi" },
  } as const
  expect(argumentsOf({ method: "POST", body: { kind: "parts", parts: [part] } }).slice(-2)).toEqual([
    "--form-string",
    "note=@hi",
  ])
})

test("an uploaded text keeps its file name and type", () => {
  const headers = [
    ["content-disposition", 'form-data; name="list"; filename="a.csv"'],
    ["content-type", "text/csv"],
  ] as const
  const parts = [{ headers, body: { kind: "text", text: '@a;"b"' } }] as const
  expect(argumentsOf({ method: "POST", body: { kind: "parts", parts } }).at(-1)).toBe(
    'list="@a;\\"b\\"";filename="a.csv";type=text/csv',
  )
})

test("a step that is not HTTP gets no curl", () => {
  expect(curlLine({ method: "JOB", path: "/nightly", headers: [], body: NO_BODY })).toBe("JOB /nightly")
})
