import path from "node:path"
import type { Header } from "../../kernel/model/exchange.ts"
import type { Option } from "./curl-options.ts"
import { basicAuth, concatenated, type Draft, percentEncoded, Unusable, withDefault, withQuery } from "./draft.ts"
import type { TrafficFile } from "./file.ts"
import { type Field, multipart, URLENCODED } from "./form.ts"
import { included } from "./included.ts"

const HEADER_OPTIONS: Readonly<Record<string, (value: string) => Header>> = {
  "user-agent": (value) => ["user-agent", value],
  referer: (value) => ["referer", value.replace(/;auto$/, "")],
  range: (value) => ["range", `bytes=${value}`],
  user: (value) => ["authorization", basicAuth(value.includes(":") ? value : `${value}:`)],
  "oauth2-bearer": (value) => ["authorization", `Bearer ${value}`],
}

const valuesOf = (options: ReadonlyArray<Option>, wanted: string): Array<string> =>
  options.filter(([name]) => name === wanted).map(([, value]) => value)

/** `Name: value`, or `Name;` for an empty one. `Name:` alone removes a header, and comes back with no value. */
const headerFrom = (line: string): readonly [string, string | undefined] => {
  const [, name, mark, value = ""] = /^(:?[^:;]+)([:;])([^]*)$/.exec(line) ?? []
  if (name === undefined) throw new Unusable("it has a header with no colon")
  return [name.trim(), mark === ":" && value.trim() === "" ? undefined : value.trim()]
}

const encodedData = (value: string, read: (name: string) => Buffer): string => {
  const [, name = "", mark, content = value] =
    /^([^=]*)(=)([^]*)$/.exec(value) ?? /^([^@]*)(@)([^]*)$/.exec(value) ?? []
  const encoded = percentEncoded(mark === "@" ? read(content).toString() : content).replaceAll("%20", "+")
  return name === "" ? encoded : `${name}=${encoded}`
}

const dataOf = (options: ReadonlyArray<Option>, read: (name: string) => Buffer): Array<string | Buffer> =>
  options
    .filter(([name]) => name.startsWith("data") || name === "json")
    .flatMap(([name, value], index) => {
      const joint = index === 0 || name === "json" ? "" : "&"
      if (name === "data-urlencode") return [joint, encodedData(value, read)]
      if (name === "data-raw" || !value.startsWith("@")) return [joint, value]
      const bytes = read(value.slice(1))
      return [joint, name === "data-binary" || name === "json" ? bytes : bytes.toString().replace(/[\r\n]/g, "")]
    })

const fieldFrom = ([option, text]: Option, read: (name: string) => Buffer): Field => {
  const [, name, rest = ""] = /^([^=]+)=([^]*)$/.exec(text) ?? []
  if (name === undefined) throw new Unusable("it has a form field with no name")
  if (option === "form-string") return { name, value: rest }
  const [content = "", ...parameters] = rest.split(/; ?(?=(?:type|filename)=)/)
  const unquoted = (word: string): string => /^"([^]*)"$/.exec(word)?.[1]?.replace(/\\(["\\])/g, "$1") ?? word
  const given = Object.fromEntries(
    parameters.map((parameter) => [parameter.split("=", 1)[0], unquoted(parameter.replace(/^\w+=/, ""))]),
  )
  const source = /^[@<]/.test(content) ? unquoted(content.slice(1)) : undefined
  const fileName = given["filename"] ?? (content.startsWith("@") ? path.basename(source!) : undefined)
  return { name, value: source === undefined ? unquoted(content) : read(source), fileName, type: given["type"] }
}

/** The request that curl would send to one of a command's URLs, without curl's own Accept and User-Agent. */
export const curlRequest = (
  options: ReadonlyArray<Option>,
  given: string,
  file: TrafficFile,
  input: string | undefined,
): Draft => {
  const has = (name: string): boolean => options.some((option) => option[0] === name)
  const read = (name: string): Buffer => {
    if (name !== "-") return included(file, name)
    if (input === undefined) throw new Unusable("it reads standard input")
    return Buffer.from(input)
  }
  if (!has("globoff") && /(?<!\\)(?:\[\w+-\w+(?::\d+)?\]|\{[\w.-]*,[\w.,-]*\})/.test(given)) {
    throw new Unusable("its URL is a curl range or list (add -g if it is meant as it stands)")
  }
  const lines = valuesOf(options, "header").flatMap((line) =>
    line.startsWith("@") ? read(line.slice(1)).toString().trim().split(/\r?\n/) : [line],
  )
  const written = lines.map(headerFrom)
  // A `-b` without `=` names a cookie jar. The harness keeps cookies itself.
  const cookies = valuesOf(options, "cookie").filter((value) => value.includes("="))
  const implied = options
    .flatMap(([name, value]) => (HEADER_OPTIONS[name] ? [HEADER_OPTIONS[name](value)] : []))
    .reverse()
  implied.push(["cookie", cookies.join("; ")])
  if (has("json")) implied.push(["content-type", "application/json"], ["accept", "application/json"])

  const data = dataOf(options, read)
  const fields = options.filter(([name]) => name.startsWith("form")).map((option) => fieldFrom(option, read))
  const upload = valuesOf(options, "upload-file").at(-1)
  const posts = data.length > 0 && !has("get")
  if (posts) implied.push(["content-type", URLENCODED])
  const headers = implied
    .filter(([name]) => !written.some((header) => header[0].toLowerCase() === name))
    .reduce<ReadonlyArray<Header>>(
      (all, [name, value]) => withDefault(all, name, value),
      written.filter((header): header is Header => header[1] !== undefined),
    )

  const queries = valuesOf(options, "url-query").map((value) =>
    value.startsWith("+") ? value.slice(1) : encodedData(value, read),
  )
  if (has("get")) queries.unshift(concatenated(data).toString())
  const plain = has("globoff") ? given : given.replace(/\\([[\]{}])/g, "$1")
  const named = upload !== undefined && plain.endsWith("/") ? plain + percentEncoded(path.basename(upload)) : plain
  const url = valuesOf(options, "request-target").at(-1) ?? queries.reduce(withQuery, named)
  const usual = has("head") ? "HEAD" : upload !== undefined ? "PUT" : posts || fields.length > 0 ? "POST" : "GET"
  const method = valuesOf(options, "request").at(-1) ?? usual
  if (fields.length > 0) return { method, url, ...multipart(fields, headers) }
  return { method, url, headers, body: upload === undefined ? concatenated(posts ? data : []) : read(upload) }
}
