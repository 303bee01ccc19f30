import { FastCheck as fc } from "effect"
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib"
import { TOKEN_PATTERN } from "../../src/kernel/model/token.ts"

// Messages of every format with made-up secrets at random places.

const of = (alphabet: string, length: number) =>
  fc.noBias(fc.array(fc.constantFrom(...alphabet), { minLength: length, maxLength: length })).map((all) => all.join(""))
const digits = (length: number) => of("0123456789", length)
const letters = (length: number) => of("abcdefghijklmnopqrstuvwxyz", length)

const withLuhnDigit = (start: string) => {
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9]
  const sum = [...start].reverse().reduce((total, digit, at) => total + (at % 2 ? +digit : doubled[+digit]!), 0)
  return start + ((10 - (sum % 10)) % 10)
}
const germanIban = (account: string) =>
  `DE${String(98n - (BigInt(`${account}131400`) % 97n)).padStart(2, "0")}${account}`
const card = digits(14).map((rest) => withLuhnDigit(`4${rest}`))
const octet = fc.integer({ min: 100, max: 250 })

/** Sensitive wherever they stand. */
const byValue = fc.oneof(
  fc.tuple(letters(6), letters(5)).map(([first, last]) => `${first}.${last}@mail.example`),
  card,
  card.map((number) => number.replace(/(\d{4})(?!$)/g, "$1 ")),
  digits(18).map(germanIban),
  digits(4).map((line) => `+1415555${line}`),
  fc.tuple(octet, octet).map(([a, b]) => `198.18.${a}.${b}`),
  letters(24).map((rest) => `eyJhbGciOiJIUzI1NiJ9.${rest}.c2lnbmF0dXJl`),
  letters(24).map((rest) => `ghp_${rest}`),
)

/** Sensitive only by these names, and full of what formats have to escape. */
const byName = fc.tuple(
  fc.constantFrom("password", "access_token", "apiKey", "lastName", "street", "phone", "deviceId", "dateOfBirth"),
  fc.tuple(letters(6), of(`&<>"'/\\%+=;é€😀 :,`, 2), digits(5)).map((pieces) => pieces.join("")),
)

export interface Planted {
  secrets: string[]
  fields: Array<[name: string, value: string]>
}

const harmless = fc.constantFrom("note", "memo", "x", "label", "detail", "title")
const setting = fc.constantFrom(
  ["", ""],
  ["see ", " today"],
  ["(", ")"],
  ["to: ", ", thanks"],
  ['"', '"'],
  ["a\n", "."],
)

const field: fc.Arbitrary<Planted> = fc.oneof(
  fc.tuple(harmless, setting, byValue).map(([name, [before, after], secret]): Planted => {
    return { secrets: [secret], fields: [[name, before + secret + after]] }
  }),
  byName.map(([name, secret]): Planted => ({ secrets: [secret], fields: [[name, secret]] })),
  fc.tuple(byName, harmless, setting).map(([[name, secret], other, [before, after]]): Planted => {
    return {
      secrets: [secret],
      fields: [
        [`${other}Again`, before + secret + after],
        [name, secret],
      ],
    }
  }),
  fc.tuple(harmless, letters(8)).map((pair): Planted => ({ secrets: [], fields: [pair] })),
)

type Fields = Planted["fields"]

const escaped = (text: string) => text.replace(/[&<>"'@]|[^\0-~]/gu, (char) => `&#${char.codePointAt(0)};`)
const object = (fields: Fields) =>
  `{${fields.map((pair) => pair.map((text) => JSON.stringify(text)).join(": ")).join(",")}}`
const ascii = (json: string) =>
  json.replace(/[@/]|[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
const form = (fields: Fields) => new URLSearchParams(fields).toString()
const each = (fields: Fields, write: (name: string, value: string) => string, between = "") =>
  fields.map(([name, value]) => write(name, value)).join(between)
const xml = (fields: Fields) => `<r>${each(fields, (name, value) => `<a:${name}>${escaped(value)}</a:${name}>`)}</r>`
const cell = (text: string) => `"${text.replaceAll('"', '""')}"`

const FORMATS: Array<[type: string, write: (fields: Fields) => string]> = [
  ["application/json", object],
  ["application/vnd.shop+json", (fields) => ascii(`[{"data":[${object(fields)}]}]`)],
  ["application/json", (fields) => JSON.stringify({ wrapped: JSON.stringify({ again: object(fields) }) })],
  ["application/json", (fields) => JSON.stringify({ next: `https://shop.example/find?${form(fields)}` })],
  ["application/json", (fields) => JSON.stringify({ document: xml(fields) })],
  ["application/json", (fields) => object(fields).slice(0, -1)],
  ["application/octet-stream", object],
  ["text/plain", (fields) => `Request failed: ${object(fields)}; try again`],
  ["application/x-ndjson", (fields) => each(fields, (...pair) => `${object([pair])}\n`)],
  ["text/event-stream", (fields) => each(fields, (...pair) => `event: change\ndata: ${object([pair])}\n\n`)],
  ["application/x-www-form-urlencoded", form],
  ["application/soap+xml", (fields) => `<?xml version="1.0"?><e xmlns:a="urn:a">${xml(fields)}</e>`],
  ["text/xml", (fields) => `<r>${each(fields, (name, value) => `<i ${name}='${escaped(value)}'/>`)}</r>`],
  ["text/xml", (fields) => `<r>${each(fields, (name, value) => `<${name}><![CDATA[${value}]]></${name}>`)}</r>`],
  ["text/html", (fields) => `<form>${each(fields, (name, value) => `<input name=${name} value="${escaped(value)}">`)}`],
  [
    "text/csv",
    (fields) => `${each(fields, (name) => name, ",")}\r\n${each(fields, (_, value) => cell(value), ",")}\r\n`,
  ],
  [
    "multipart/form-data; boundary=cut",
    (fields) =>
      `${each(fields, (name, value) => `--cut\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`)}--cut--\r\n`,
  ],
]

const CODINGS = { identity: (bytes: Buffer) => bytes, gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync }

const planted = fc.array(field, { minLength: 1, maxLength: 4 }).map((all) => ({
  secrets: all.flatMap(({ secrets }) => secrets),
  fields: all.flatMap(({ fields }) => fields),
}))

const message = fc
  .tuple(
    planted,
    fc.constantFrom(...FORMATS),
    fc.constantFrom(...Object.entries(CODINGS)),
    planted,
    byValue,
    letters(14),
  )
  .map(([inBody, [type, write], [coding, compress], inUrl, inHeader, cookie]) => ({
    secrets: [...inBody.secrets, ...inUrl.secrets, inHeader, cookie],
    url: `/find/${encodeURIComponent(inHeader)}?${form(inUrl.fields)}`,
    cookie: `sid=${cookie}`,
    headers: { "Content-Type": type, "Content-Encoding": coding, "X-Note": `for ${inHeader}` },
    body: compress(Buffer.from(write(inBody.fields))),
  }))

export const plantedExchange = fc.tuple(message, message).map(([asked, told]) => ({
  secrets: [...asked.secrets, ...told.secrets],
  request: { path: asked.url, headers: { ...asked.headers, Cookie: asked.cookie }, body: asked.body },
  response: {
    headers: { ...told.headers, Location: told.url, "Set-Cookie": `${told.cookie}; Path=/` },
    body: told.body,
  },
}))

/** The secrets that `text` shows. Tokens are left out first, since their random letters could spell a trace. */
export function leaksIn(text: string, secrets: string[]) {
  const rest = text.replace(new RegExp(TOKEN_PATTERN, "g"), "")
  return secrets.filter((secret) => tracesOf(secret).some((trace) => rest.includes(trace)))
}

/** The stretches of a secret that no format escapes, so that any of them shows a leak in any spelling. */
const tracesOf = (secret: string): string[] =>
  /^[a-z]{6}[^a-z.]/.test(secret)
    ? [secret.slice(0, 6)]
    : /^[\d ]{19}$/.test(secret)
      ? [secret, secret.replaceAll(" ", "+")]
      : [secret.replace(/^\+|@.*/g, "")]
