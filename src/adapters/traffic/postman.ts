import path from "node:path"
import { type Header, headerOf } from "../../kernel/model/exchange.ts"
import { LIMITS } from "../../kernel/model/limits.ts"
import * as Drafts from "./draft.ts"
import type { TrafficFile } from "./file.ts"
import { type Field, multipart, URLENCODED, urlencoded } from "./form.ts"
import { included } from "./included.ts"
import { listOf, memberOf, textAt } from "./json.ts"
import { type Body, decodeItem, type Pair, type Request, type Url } from "./postman-shape.ts"
import { expand, expandUrl, type Variables } from "./variables.ts"

/** What an item takes from the collection and the folders around it. */
interface Inherited {
  readonly variables: ReadonlyMap<string, string>
  readonly auth: unknown
}

const RAW_TYPES: Readonly<Record<string, string>> = {
  json: "application/json",
  xml: "application/xml",
  html: "text/html",
  javascript: "application/javascript",
}

const enabled = (pairs: ReadonlyArray<Pair> = []): Array<Pair & { key: string }> =>
  pairs.filter((pair): pair is Pair & { key: string } => !pair.disabled && Boolean(pair.key))

const inherit = (outer: Inherited, item: unknown): Inherited => {
  // An empty value is a place that a script fills, and scripts are not run.
  const own = listOf(memberOf(item, "variable"))
    .filter((entry) => !memberOf(entry, "disabled") && textAt(entry, "value") !== "")
    .map((entry) => [textAt(entry, "key") || textAt(entry, "id"), textAt(entry, "value")] as const)
  const auth = memberOf(item, "request", "auth") ?? memberOf(item, "auth")
  return {
    variables: own.length === 0 ? outer.variables : new Map([...outer.variables, ...own]),
    auth: (memberOf(auth, "type") ?? "inherit") === "inherit" ? outer.auth : auth,
  }
}

const urlText = (url: string | Url): string => {
  if (typeof url === "string") return url
  const joined = (parts: string | ReadonlyArray<string> = "", by: string): string =>
    typeof parts === "string" ? parts : parts.join(by)
  const query = enabled(url.query).map(({ key, value }) =>
    value === undefined ? key : `${key}=${value.replaceAll("#", "%23").replaceAll("&", "%26")}`,
  )
  const origin = `${url.protocol ? `${url.protocol}://` : ""}${joined(url.host, ".")}${url.port ? `:${url.port}` : ""}`
  const built = Drafts.withQuery(`${origin}/${joined(url.path, "/").replace(/^\//, "")}`, query.join("&"))
  const [start = "", ...rest] = (url.host === undefined && url.path === undefined ? (url.raw ?? "") : built).split("?")
  const filled = start.replace(/\/:([\w-]+)/g, (whole, name: string) => {
    const variable = url.variable?.find(({ key }) => key === name)
    return variable === undefined ? whole : `/${variable.value || `{{${name}}}`}`
  })
  return [filled, ...rest].join("?")
}

const headersOf = (headers: Request["header"], fill: (text: string) => string): Array<Header> =>
  typeof headers === "string"
    ? [...headers.matchAll(/^([\w-]+):(.*)$/gm)].map(([, name, value]) => [name!, fill(value!.trim())])
    : enabled(headers).map(({ key, value = "" }) => [fill(key), fill(value)])

const payloadOf = (
  body: Body,
  given: ReadonlyArray<Header>,
  fill: (text: string) => string,
  file: TrafficFile,
): Pick<Drafts.Draft, "headers" | "body"> => {
  const typed = (type: string, bytes: string | Buffer): Pick<Drafts.Draft, "headers" | "body"> => ({
    headers: bytes.length === 0 ? given : Drafts.withDefault(given, "content-type", type),
    body: bytes,
  })
  switch (body.disabled ? undefined : body.mode) {
    case "raw":
      return typed(RAW_TYPES[body.options?.raw?.language ?? ""] ?? "text/plain", fill(body.raw ?? ""))
    case "urlencoded":
      return typed(
        URLENCODED,
        urlencoded(enabled(body.urlencoded).map(({ key, value = "" }) => ({ name: fill(key), value: fill(value) }))),
      )
    case "graphql": {
      const { query = "", variables } = body.graphql ?? {}
      const text = typeof variables === "string" ? variables.trim() : JSON.stringify(variables)
      return typed(
        "application/json",
        `{"query":${JSON.stringify(fill(query))}${text ? `,"variables":${fill(text)}` : ""}}`,
      )
    }
    case "file":
      return typed("application/octet-stream", body.file?.content ?? included(file, body.file?.src ?? ""))
    case "formdata": {
      const fields = enabled(body.formdata).flatMap(({ key, value = "", type, src = "", contentType }): Array<Field> =>
        type === "file"
          ? [src].flat().map((name) => ({
              name: fill(key),
              value: included(file, name),
              fileName: path.basename(name),
              type: contentType,
            }))
          : [{ name: fill(key), value: fill(value), type: contentType }],
      )
      return fields.length === 0 ? { headers: given } : multipart(fields, given)
    }
    default:
      return { headers: given }
  }
}

const authorized = (draft: Drafts.Draft, auth: unknown, fill: (text: string) => string): Drafts.Draft => {
  const type = textAt(auth, "type") || "noauth"
  const settings = memberOf(auth, type)
  // Version 2.1 lists the settings as pairs, and 2.0 as an object.
  const setting = (key: string): string =>
    fill(
      textAt(
        listOf(settings).find((pair) => memberOf(pair, "key") === key),
        "value",
      ) || textAt(settings, key),
    )
  const header = (name: string, value: string): Drafts.Draft =>
    headerOf(draft.headers ?? [], name.toLowerCase()) === undefined
      ? { ...draft, headers: [...(draft.headers ?? []), [name, value]] }
      : draft
  if (type === "noauth") return draft
  if (type === "basic")
    return header("Authorization", Drafts.basicAuth(`${setting("username")}:${setting("password")}`))
  if (type === "bearer") return header("Authorization", `Bearer ${setting("token")}`)
  if (type === "oauth2")
    return setting("accessToken") ? header("Authorization", `Bearer ${setting("accessToken")}`) : draft
  if (type !== "apikey") throw new Drafts.Unusable("its kind of authorization signs or negotiates each request")
  if (setting("in") !== "query") return header(setting("key"), setting("value"))
  return { ...draft, url: Drafts.withQuery(draft.url, urlencoded([{ name: setting("key"), value: setting("value") }])) }
}

const draftOf = (item: unknown, inherited: Inherited, file: TrafficFile): Drafts.Draft => {
  const short = memberOf(item, "request")
  const { request, response = [] } = decodeItem(typeof short === "string" ? { request: { url: short } } : item)
  const variables: Variables = (name) => inherited.variables.get(name)
  const fill = (text: string): string => expand(text, variables)
  const { method = "GET", url = "", header, body = {} } = request
  // Postman keeps a body that was typed under GET, but sends it only when told to.
  const pruned = /^(?:GET|HEAD)$/i.test(method) && !memberOf(item, "protocolProfileBehavior", "disableBodyPruning")
  const saved = response.find(({ code = "" }) => /^2\d\d$/.test(code))
  const draft = {
    method,
    url: expandUrl(urlText(url).trim(), variables),
    ...payloadOf(pruned ? {} : body, headersOf(header, fill), fill, file),
    response: saved && Drafts.decodedResponse(Number(saved.code), headersOf(saved.header, String), saved.body ?? ""),
  }
  return authorized(draft, inherited.auth, fill)
}

export const readPostman = (collection: unknown, file: TrafficFile): Drafts.Pass => {
  const items: Array<readonly [unknown, Inherited]> = []
  const walk = (item: unknown, outer: Inherited, depth: number): void => {
    const inner = memberOf(item, "item")
    const inherited = inherit(outer, item)
    if (Array.isArray(inner) && depth < LIMITS.nesting) inner.forEach((child) => walk(child, inherited, depth + 1))
    else items.push([item, inherited])
  }
  walk(collection, { variables: new Map(), auth: undefined }, 0)
  return () =>
    Drafts.inBatches(items, ([item, inherited], number) =>
      Drafts.attempt(`request ${number}`, () => draftOf(item, inherited, file)),
    )
}
