import { FastCheck as fc } from "effect"
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import type { Header } from "../../../src/kernel/model/exchange.ts"
import { sha256 } from "../../../src/kernel/model/hash.ts"
import { LIMITS } from "../../../src/kernel/model/limits.ts"
import { decodeBody } from "../../../src/lab/wire/decode.ts"
import { encodeBody } from "../../../src/lab/wire/encode.ts"

const headersOf = (type = "", coding?: string): Header[] => [
  ["Content-Type", type],
  ...(coding === undefined ? [] : [["Content-Encoding", coding] as const]),
]
const decodeWith = (headers: ReadonlyArray<Header>, bytes: Buffer, keepsBinary = false) =>
  decodeBody(headers, bytes, { digest: sha256, keepsBinary, rewrite: String })
const decode = (bytes: Buffer | string, type?: string, coding?: string) =>
  decodeWith(headersOf(type, coding), Buffer.from(bytes))
const text = (text: string) => ({ kind: "text", text })
const latin1 = (text: string) => Buffer.from(text, "latin1")

/** A zstd frame of `blocks` blocks, each one byte repeated `size` times. */
const zstdRuns = (blocks: number, size: number) => {
  const block = (at: number) => {
    const bytes = Buffer.from("___a")
    bytes.writeUIntLE((size << 3) | 2 | Number(at === blocks - 1), 0, 3)
    return bytes
  }
  return Buffer.concat([Buffer.from("28b52ffd0038", "hex"), ...Array.from({ length: blocks }, (_, at) => block(at))])
}

describe("content-encoding", () => {
  it.each([
    ["gzip", gzipSync("aaaa")],
    ["X-GZIP", gzipSync("aaaa")],
    ["deflate", deflateSync("aaaa")],
    ["deflate", deflateRawSync("aaaa")],
    ["br", brotliCompressSync("aaaa")],
    ["zstd", zstdRuns(2, 2)],
    ["gzip, br", brotliCompressSync(gzipSync("aaaa"))],
    ["identity", Buffer.from("aaaa")],
    ["UTF-8", Buffer.from("aaaa")],
  ])("%s is undone", (coding, bytes) => expect(decode(bytes, "", coding)).toEqual(text("aaaa")))

  it("needs no body", () => expect(decode("", "application/json", "gzip")).toEqual(text("")))

  it.each(["gzip", "deflate", "br", "zstd"])("%s that is broken is a problem", (coding) => {
    expect(decode("not compressed", "", coding)).toMatchObject({
      kind: "digest",
      problem: `the body is not valid ${coding}`,
    })
  })

  it("that is cut short is a problem", () => {
    expect(decode(gzipSync("aaaa").subarray(0, -4), "", "gzip")).toHaveProperty("problem")
    expect(decode(zstdRuns(9, 2).subarray(0, -4), "", "zstd")).toHaveProperty("problem")
  })

  it("is refused when zstd asks for a huge window", () => {
    expect(decode(zstdRuns(2, 2).fill(0xa0, 5, 6), "", "zstd")).toHaveProperty("problem")
  })

  it("stops at the limit", () => {
    const mebibyte = gzipSync(Buffer.alloc(1 << 20))
    const gzip = Buffer.concat(Array.from({ length: (LIMITS.bodyBytes >> 20) * 8 }, () => mebibyte))
    expect(decode(gzip, "", "gzip")).toMatchObject({ problem: "the body expands past 128 MiB" })
    expect(decode(zstdRuns(100_000, 1 << 17), "", "zstd")).toMatchObject({ problem: "the body expands past 128 MiB" })
  })
})

describe("a charset", () => {
  it.each([
    ['text/plain; Charset="ISO-8859-1"', latin1("\xfc\x80"), "ü€"],
    ["text/plain; charset=shift_jis", Buffer.from("93fa967b", "hex"), "日本"],
    ["application/json", Buffer.from('\ufeff"ü"', "utf16le"), '"ü"'],
    ["application/json; charset=latin1", Buffer.from('\ufeff"ü"'), '"ü"'],
    ["application/json; charset=utf8mb4", Buffer.from('"ü"'), '"ü"'],
    ["text/csv", Buffer.from("\ufeffü"), "\ufeffü"],
    [
      "text/xml",
      latin1("<?xml version='1.0' encoding='latin1'?><a>\xfc</a>"),
      "<?xml version='1.0' encoding='latin1'?><a>ü</a>",
    ],
    ["text/xml", Buffer.from('<?xml version="1.0" encoding="utf-16"?>ü'), '<?xml version="1.0" encoding="utf-16"?>ü'],
    ["text/html", latin1("<meta charset=latin1>\xfc"), "<meta charset=latin1>ü"],
    ["application/octet-stream", Buffer.from("ü"), "ü"],
  ])("is followed for %s", (type, bytes, expected) => {
    const body = decode(bytes, type)
    expect(body).toEqual(text(expected))
    const encoded = encodeBody(headersOf(type), body)
    expect(decodeWith(encoded.headers, encoded.body)).toEqual(body)
  })

  it.each([
    ["application/json", latin1('"\xfc"'), true],
    ["text/plain; charset=utf-8", latin1("\xfc"), true],
    ["text/plain; charset=no-such", latin1("\xfc"), true],
    ["text/plain", latin1("\xfc"), false],
    ["", Buffer.from("a@b.example", "utf16le"), false],
    ["application/pdf", Buffer.from("%PDF-1.4 plain"), false],
    ["image/png; charset=utf-8", latin1("\x89PNG"), false],
  ])("makes no text of other bytes under %j", (type, bytes, isProblem) => {
    const body = decode(bytes, type)
    expect(body).toMatchObject({ kind: "digest", size: bytes.length })
    expect("problem" in body).toBe(isProblem)
  })

  it("never makes two byte strings one body", () => {
    const bytes = fc.array(fc.constantFrom(0x41, 0x80, 0x81, 0xbb, 0xbd, 0xbf, 0xc3, 0xef, 0), { maxLength: 3 })
    fc.assert(
      fc.property(fc.constantFrom("", "text/plain", "text/plain; charset=latin1"), bytes, bytes, (type, a, b) => {
        const [first, second] = [a, b].map((each) => JSON.stringify(decode(Buffer.from(each), type)))
        return (first === second) === (a.join() === b.join())
      }),
      { seed: 3, numRuns: 3000 },
    )
  })
})

describe("a multipart body", () => {
  const type = 'multipart/mixed; boundary="cut"'
  const inner = "--in\r\nX-A: 1\r\n\r\nnested\r\n--in--\r\n"
  const parts = [
    "Content-Type: text/plain; charset=latin1\r\n\r\n\xfc",
    "Content-Transfer-Encoding: base64\r\n\r\nYWJj\r\nZA==",
    `Content-Type: multipart/mixed; boundary=in\r\n\r\n${inner}`,
    "X-Empty: 1\r\n\r\n",
    "Content-Type: image/png\r\n\r\n\x89",
  ]
  const bytes = latin1(`${parts.map((part) => `--cut\r\n${part}\r\n`).join("")}--cut--`)

  it("has each part decoded", () => {
    const bodies = [text("ü"), text("abcd"), { parts: [{ body: text("nested") }] }, text(""), { kind: "digest" }]
    const body = decode(bytes, type)
    expect(body).toMatchObject({ parts: bodies.map((body) => ({ body })) })
    expect(encodeBody(headersOf(type), body).complete).toBe(false)
  })

  it("encodes to the same parts when its binary ones are kept", () => {
    const bodiesOf = (body: object) => (body as { parts: Array<{ body: object }> }).parts.map((part) => part.body)
    const body = decodeWith(headersOf(type), bytes, true)
    const encoded = encodeBody(headersOf(type), body)
    expect(encoded.complete).toBe(true)
    expect(bodiesOf(decodeWith(encoded.headers, encoded.body))).toEqual(bodiesOf(decode(bytes, type)))
  })

  it.each([
    ["is cut short", bytes.subarray(0, -9), type],
    ["has no boundary", bytes, "multipart/mixed"],
    ["has a header that is not UTF-8", latin1("--cut\r\nX-A: \xfc\r\n\r\n\r\n--cut--"), type],
  ])("is a problem when it %s", (_, bytes, type) => {
    expect(decode(bytes, type)).toMatchObject({ kind: "digest", problem: "the multipart body is malformed" })
  })
})
