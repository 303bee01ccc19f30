import { type Body, type Header, headerOf, isHopByHop, type Part, type Request } from "../../kernel/model/exchange.ts"
import { shellWord, visible } from "../../kernel/model/text.ts"

const NOT_HTTP: ReadonlySet<string> = new Set(["PUBLISH", "JOB", "DECIDE"])

/** Headers that curl works out itself. The stored body is decoded, so its encoding goes too. */
const LEFT_TO_CURL = /^(?:host|content-length|content-encoding|accept-encoding)$/i

/** curl reads a file for a header that starts with `@`. */
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/

/** A shell word on one line: `$'…'` where the text holds what a terminal would not show. */
const word = (text: string, encoding: BufferEncoding = "utf8"): string => {
  const bytes = Buffer.from(text, encoding)
  if (visible(text) === text && bytes.toString() === text) return shellWord(text)
  const escape = (byte: string): string =>
    byte === "\n" ? "\\n" : `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`
  return `$'${bytes.toString("latin1").replace(/[^ -~]|['\\]/g, escape)}'`
}

const headerWords = ([name, value]: Header): Array<string> => [
  "-H",
  word(value === "" ? `${name};` : `${name}: ${value}`, "latin1"),
]

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`

const partWords = ({ headers, body }: Part, index: number): Array<string> => {
  const disposition = headerOf(headers, "content-disposition") ?? ""
  const name = /\bname="([^"=]*)"/.exec(disposition)?.[1] ?? "part"
  const filename = /\bfilename="([^"]*)"/.exec(disposition)?.[1]
  const type = /^[\w.+-]+\/[\w.+-]+/.exec(headerOf(headers, "content-type") ?? "")?.[0]
  const about =
    (filename === undefined ? "" : `;filename=${quoted(filename)}`) + (type === undefined ? "" : `;type=${type}`)
  if (body.kind !== "text") return ["-F", word(`${name}=@part-${index + 1}.bin${about}`)]
  return about === ""
    ? ["--form-string", word(`${name}=${body.text}`)]
    : ["-F", word(`${name}=${quoted(body.text)}${about}`)]
}

const bodyWords = (body: Body): Array<string> => {
  if (body.kind === "parts") return body.parts.flatMap(partWords)
  if (body.kind !== "text") return ["--data-binary", "@body.bin"]
  return body.text === "" ? [] : ["--data-raw", word(body.text)]
}

const methodWords = (method: string, hasBody: boolean): Array<string> => {
  if (method === "HEAD") return ["--head"]
  return method === "GET" && !hasBody ? [] : ["-X", word(method)]
}

/** One line that sends `request` to `$TARGET`, tokens still masked. A step that is not HTTP is only spelled out. */
export const curlLine = ({ method, path, headers, body }: Request): string => {
  if (NOT_HTTP.has(method)) return visible(`${method} ${path} ${body.kind === "text" ? body.text : ""}`.trimEnd())
  const data = bodyWords(body)
  const isSent = ([name]: Header): boolean =>
    HEADER_NAME.test(name) &&
    !LEFT_TO_CURL.test(name) &&
    !isHopByHop(name) &&
    !(body.kind === "parts" && name.toLowerCase() === "content-type")
  return [
    "curl -i",
    ...(/[[\]{}]/.test(path) ? ["--globoff"] : []),
    ...(/\/\.\.?(?:[/?]|$)/.test(path) ? ["--path-as-is"] : []),
    ...methodWords(method, data.length > 0),
    `"$TARGET"${word(path.startsWith("/") ? path : `/${path}`)}`,
    ...headers.filter(isSent).flatMap(headerWords),
    ...data,
  ].join(" ")
}
