import { METHODS } from "node:http"
import { type Header, headerOf, mediaTypeOf } from "../../kernel/model/exchange.ts"
import { curlDrafts } from "./curl.ts"
import { basicAuth, concatenated, type Draft, Unusable, withDefault, without } from "./draft.ts"
import type { TrafficFile } from "./file.ts"
import { URLENCODED } from "./form.ts"
import { included } from "./included.ts"
import { decodeText } from "./text.ts"
import { expand, expandUrl, type Variables } from "./variables.ts"

/** The lines of one request in a .http file, without its scripts. */
export interface Written {
  line: string
  readonly headers: Array<string>
  readonly body: Array<string>
}

const KNOWN = new Set([...METHODS, "QUERY", "JOB", "PUBLISH", "DECIDE", "GRAPHQL", "WEBSOCKET", "GRPC"])
const URL_START = /^(?:\/|https?:\/\/|\{\{)/i

export const isComment = (line: string): boolean => /^\s*(?:#|\/\/)/.test(line)

/** The method and the rest of a trimmed request line; undefined for any other line. */
export const requestLineOf = (line: string): readonly [method: string, url: string] | undefined => {
  if (URL_START.test(line)) return ["GET", line]
  const space = line.search(/\s/)
  if (space < 0) return undefined
  const [word, rest] = [line.slice(0, space), line.slice(space).trimStart()]
  const method = word.toUpperCase()
  if (KNOWN.has(word)) return rest.startsWith(":") ? undefined : [method, rest]
  return (KNOWN.has(method) || /^[A-Z-]+$/.test(word)) && URL_START.test(rest) ? [method, rest] : undefined
}

const headerFrom = (line: string, variables: Variables): Header => {
  const colon = line.indexOf(":", 1)
  if (colon < 0) throw new Unusable("a line among its headers has no colon (a body needs an empty line before it)")
  const name = expand(line.slice(0, colon).trim(), variables)
  const value = expand(line.slice(colon + 1).trim(), variables)
  // Editors encode `Basic user password` and `Basic user:password` themselves.
  const plain = name.toLowerCase() === "authorization" ? /^Basic +([^\s:]+)(?::| +)(.*)$/i.exec(value) : null
  return [name, plain ? basicAuth(`${plain[1]}:${plain[2]}`) : value]
}

const graphqlBody = (text: string): string => {
  const at = text.search(/\n\n\{\s*["}]/)
  if (at < 0) return JSON.stringify({ query: text })
  return `{"query":${JSON.stringify(text.slice(0, at).trim())},"variables":${text.slice(at + 2)}}`
}

/** Comments may stand anywhere in JSON or a form, around other bodies, and nowhere in plain text. */
const bodyLines = (all: ReadonlyArray<string>, type: string): ReadonlyArray<string> => {
  const lines = /json|urlencoded/.test(type) ? all.filter((line) => !isComment(line)) : all
  const isText = /^text\/(?!xml)/.test(type)
  const counts = (line: string): boolean => line.trim() !== "" && (isText || !isComment(line))
  return lines.slice(lines.findIndex(counts), lines.findLastIndex(counts) + 1)
}

/** JetBrains lays a form out as `name = value &`. */
const formLine = (line: string): string =>
  line
    .trim()
    .replace(/^([^\s=]+) = /, "$1=")
    .replace(/ &$/, "&")

const bodyFrom = (
  lines: ReadonlyArray<string>,
  headers: ReadonlyArray<Header>,
  variables: Variables,
  file: TrafficFile,
): string | Buffer => {
  const type = mediaTypeOf(headers)
  const pieces = lines.map((line) => {
    const [, withVariables, name] = /^<(@\w*)? +([^<> ][^<>]*)$/.exec(line) ?? []
    if (name === undefined) return expand(type === URLENCODED ? formLine(line) : line, variables)
    const bytes = included(file, expand(name.trim(), variables))
    return withVariables ? expand(decodeText(bytes), variables) : bytes
  })
  const isMultipart = type.startsWith("multipart/")
  const end = isMultipart ? "\r\n" : type === URLENCODED ? "" : "\n"
  const spaced = pieces.flatMap((piece, at) => (at === 0 ? [piece] : [end, piece]))
  if (isMultipart || /ndjson/.test(type)) spaced.push(end)
  return concatenated(spaced)
}

const draftOf = (written: Written, variables: Variables, file: TrafficFile): Draft => {
  const [method, rest] = requestLineOf(written.line) ?? []
  if (method === undefined || rest === undefined) throw new Unusable("it does not start with a request line")
  if (method === "WEBSOCKET" || method === "GRPC") throw new Unusable("it is not an HTTP request")
  const url = expandUrl(
    rest.replace(/\sHTTP\/\d(?:\.\d)?(?: \(Prior Knowledge\))?(?=$|[?&/])/i, "").trimEnd(),
    variables,
  )
  if (/^[\w-]+(?:[/?]|$)/.test(url) && !/^localhost\b/.test(url))
    throw new Unusable("its path does not start with a slash")
  const headers = written.headers.map((line) => headerFrom(line, variables))
  const lines = written.body.length === 0 ? [] : bodyLines(written.body, mediaTypeOf(headers))
  const body = lines.length === 0 ? "" : bodyFrom(lines, headers, variables, file)
  if (method !== "GRAPHQL" && headerOf(headers, "x-request-type")?.toLowerCase() !== "graphql") {
    return { method, url, headers, body }
  }
  const plain = withDefault(without(headers, /^x-request-type$/i), "content-type", "application/json")
  return { method: "POST", url, headers: plain, body: graphqlBody(body.toString()) }
}

export const draftsOf = (written: Written, variables: Variables, file: TrafficFile): Array<Draft> =>
  written.line.startsWith("curl ")
    ? curlDrafts(
        [written.line, ...written.body].filter((line) => !line.startsWith("//")).map((line) => expand(line, variables)),
        file,
      )
    : [draftOf(written, variables, file)]
