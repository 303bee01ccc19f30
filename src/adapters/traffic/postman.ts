import path from "node:path"
import { type Header, headerOf } from "../../kernel/model/exchange.ts"
import { LIMITS } from "../../kernel/model/limits.ts"
import { Chain } from "./chain.ts"
import * as Drafts from "./draft.ts"
import { postmanValues } from "./environment.ts"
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
  readonly events: ReadonlyArray<unknown>
}

const RAW_TYPES: Readonly<Record<string, string>> = {
  json: "application/json",
  xml: "application/xml",
  html: "text/html",
  javascript: "application/javascript",
}

/** Postman allows comments in JSON, and does not send them. */
const withoutComments = (json: string): string =>
  json.replace(/("[^"\\]*(?:\\.[^"\\]*)*"?)|\/\/.*|\/\*[^]*?(?:\*\/|$)/g, "$1")

const enabled = (pairs: ReadonlyArray<Pair> = []): Array<Pair & { key: string }> =>
  pairs.filter((pair): pair is Pair & { key: string } => !pair.disabled && Boolean(pair.key))

const inherit = (outer: Inherited, item: unknown, environment: Variables): Inherited => {
  const own = postmanValues(memberOf(item, "variable")).filter(([name]) => environment(name) === undefined)
  const auth = memberOf(item, "request", "auth") ?? memberOf(item, "auth")
  return {
    variables: own.length === 0 ? outer.variables : new Map([...outer.variables, ...own]),
    auth: (memberOf(auth, "type") ?? "inherit") === "inherit" ? outer.auth : auth,
    events: [...outer.events, ...listOf(memberOf(item, "event"))],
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
    case "raw": {
      const [language, raw] = [body.options?.raw?.language ?? "", body.raw ?? ""]
      return typed(RAW_TYPES[language] ?? "text/plain", fill(language === "json" ? withoutComments(raw) : raw))
    }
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

const draftOf = (item: unknown, auth: unknown, variables: Variables, file: TrafficFile): Drafts.Draft => {
  const short = memberOf(item, "request")
  const { request, response = [] } = decodeItem(typeof short === "string" ? { request: { url: short } } : item)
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
  return authorized(draft, auth, fill)
}

const scriptsOf = ({ events }: Inherited, when: string): Array<string> =>
  events
    .filter((event) => textAt(event, "listen") === when && !memberOf(event, "disabled"))
    .map((event) =>
      [memberOf(event, "script", "exec")]
        .flat()
        .filter((line) => typeof line === "string")
        .join("\n"),
    )

export const readPostman = (collection: unknown, file: TrafficFile, environment: Variables): Drafts.Pass => {
  const items: Array<readonly [place: string, unknown, Inherited]> = []
  // `request 2.3` is the third item in the second, as Postman's sidebar lists them.
  const walk = (item: unknown, outer: Inherited, numbers: ReadonlyArray<number>): void => {
    const inner = memberOf(item, "item")
    const inherited = inherit(outer, item, environment)
    if (Array.isArray(inner) && numbers.length < LIMITS.nesting)
      inner.forEach((child, at) => walk(child, inherited, [...numbers, at + 1]))
    else items.push([`request ${numbers.join(".")}`, item, inherited])
  }
  walk(collection, { variables: new Map(), auth: undefined, events: [] }, [])
  return function* () {
    const chain = new Chain(environment)
    for (const [place, item, inherited] of items) {
      yield chain.entriesOf({
        place,
        method: textAt(item, "request", "method") || "GET",
        before: scriptsOf(inherited, "prerequest"),
        after: scriptsOf(inherited, "test"),
        variables: inherited.variables,
        drafts: (variables) => [draftOf(item, inherited.auth, variables, file)],
      })
    }
  }
}
