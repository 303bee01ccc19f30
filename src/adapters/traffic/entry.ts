import { unescape } from "node:querystring"
import { type Header, headerOf, isHopByHop } from "../../kernel/model/exchange.ts"
import { inMebibytes, LIMITS } from "../../kernel/model/limits.ts"
import { NO_BYTES } from "../../kernel/model/raw.ts"
import type { TrafficEntry } from "../../kernel/model/traffic.ts"
import { basicAuth, bytesFor, type Draft, type Found, withDefault, without } from "./draft.ts"

const TOKEN = /^[!#$%&'*+.^`|~\w-]+$/
const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^#]*)/i
/** A name, an address, or a variable that stands for one. */
const HOST = /^(?:[\p{L}\p{N}_.${}-]*|\[[\da-f:.]+\])(?::[\w${}]*)?$/iu

const URL_BYTES = 1024 * 1024

export const NOT_UTF8 = "it holds bytes that are not UTF-8"

/** One spelling for each host: lower case, and no default port. */
export const hostName = (authority: string): string => authority.toLowerCase().replace(/:(?:80|443)?$/, "")

export const splitUrl = (url: string): { scheme: string; user?: string; authority: string; target: string } => {
  const [, scheme = "http", user, authority = "", target = ""] = URL_PARTS.exec(url)!
  return { scheme, user, authority, target: target.startsWith("/") ? target : `/${target}` }
}

const escapePath = (path: string, encoding: BufferEncoding): string =>
  path.replace(/[^\x21-\x7e]+/g, (run) =>
    Buffer.from(run, encoding).toString("hex").toUpperCase().replace(/../g, "%$&"),
  )

const isEndToEnd = ([name]: Header): boolean => !isHopByHop(name) && !/^(?::|host$|content-length$)/i.test(name)

/** HTTP/2 sends each cookie as a header of its own, which HTTP/1.1 forbids. */
const joinCookies = (headers: ReadonlyArray<Header>): ReadonlyArray<Header> => {
  const cookies = headers.filter(([name]) => name.toLowerCase() === "cookie")
  if (cookies.length < 2) return headers
  const joined: Header = [cookies[0]![0], cookies.map(([, value]) => value).join("; ")]
  return [...without(headers, /^cookie$/i), joined]
}

const wireHeaders = ({ headers = [], wire }: Draft): ReadonlyArray<Header> => {
  const named = headerOf(headers, "connection")
    ?.toLowerCase()
    .split(",")
    .map((name) => name.trim())
  const kept = headers.filter((header) => isEndToEnd(header) && !named?.includes(header[0].toLowerCase()))
  return joinCookies(kept).map((header) =>
    wire || !/[^\0-\x7f]/.test(header[1]) ? header : [header[0], Buffer.from(header[1]).toString("latin1")],
  )
}

const isGarbled = (text: unknown): boolean => typeof text === "string" && text.includes("\ufffd")

const problemWith = ({ method, url, headers = [], body = NO_BYTES }: Draft): string | undefined => {
  if (!/^[a-z][a-z_-]*$/i.test(method)) return "its method is malformed"
  if (method.toUpperCase() === "CONNECT") return "it opens a tunnel"
  if (url === "" || url === "*") return "it has no path"
  if (url.length > URL_BYTES) return `its URL is longer than ${inMebibytes(URL_BYTES)}`
  if (headerOf(headers, "upgrade")?.toLowerCase() === "websocket") return "it opens a WebSocket"
  if (
    headers.some((header) => isEndToEnd(header) && (!TOKEN.test(header[0]) || /[\0-\b\n-\x1f\x7f]/.test(header[1])))
  ) {
    return "it has a header that HTTP does not allow"
  }
  if (isGarbled(url) || isGarbled(body) || headers.some(([, value]) => isGarbled(value))) return NOT_UTF8
  if (Buffer.byteLength(body) > LIMITS.bodyBytes) return `its body is larger than ${inMebibytes(LIMITS.bodyBytes)}`
  return undefined
}

/** What goes on the wire for a draft, and the host that the file names for it (empty when it names none). */
export const entryOf = (found: Found): { readonly host: string; readonly entry: TrafficEntry } => {
  if ("skipped" in found) return { host: "", entry: found }
  const { place, draft, answered, completed } = found
  const { scheme, user, authority, target } = splitUrl(draft.url)
  const host = hostName(authority || splitUrl(headerOf(draft.headers ?? [], "host") ?? "").authority)
  const isHttp = /^https?$/i.test(scheme) && HOST.test(host) && !/^(?:data|blob|about):\D/.test(host)
  const skipped = problemWith(draft) ?? (isHttp ? undefined : "its URL is not an http or https one")
  if (skipped !== undefined && completed === undefined) return { host: "", entry: { place, skipped } }
  const headers = withDefault(wireHeaders(draft), "authorization", user ? basicAuth(unescape(user)) : "")
  const request = {
    method: draft.method.toUpperCase(),
    path: escapePath(target, draft.wire ? "latin1" : "utf8"),
    headers,
    body: draft.body ? bytesFor(draft.body, headers) : NO_BYTES,
  }
  const response = draft.response && { ...draft.response, headers: draft.response.headers.filter(isEndToEnd) }
  return {
    host,
    entry: { place, request, response, answered, completed: completed && (() => entryOf(completed()).entry) },
  }
}
