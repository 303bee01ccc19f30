import { type Header, headerOf } from "../../kernel/model/exchange.ts"
import type { RawResponse } from "../../kernel/model/raw.ts"
import { attempt, decodedResponse, type Draft, inBatches, type Pass, Unusable } from "./draft.ts"
import { memberOf, membersOf } from "./json.ts"
import { fromEnvironment, unset, type Variables } from "./variables.ts"
import { scalarText } from "./yaml.ts"

// The cassettes of Ruby's VCR, vcrpy, Betamax, go-vcr and PHP-VCR differ only in a few names.

const headersOf = (message: unknown): Array<Header> =>
  membersOf(memberOf(message, "headers")).flatMap(([name, values]) =>
    (Array.isArray(values) ? values : [values]).map((value): Header => [name, scalarText(value) ?? ""]),
  )

const bodyOf = (message: unknown): string | Buffer => {
  const base64 = memberOf(message, "body", "base64_string")
  if (typeof base64 === "string" && base64 !== "") return Buffer.from(base64, "base64")
  const body = memberOf(message, "body", "string") ?? memberOf(message, "body") ?? memberOf(message, "content")
  return Buffer.isBuffer(body) ? body : (scalarText(body) ?? "")
}

const responseOf = (response: unknown): RawResponse | undefined => {
  const status = Number(
    scalarText(memberOf(response, "status", "code") ?? memberOf(response, "code") ?? memberOf(response, "status_code")),
  )
  if (!(status >= 100)) return undefined
  const [headers, body] = [headersOf(response), bodyOf(response)]
  // Some recorders decode the body and keep the header all the same.
  const isEncoded = typeof body !== "string" && (headerOf(headers, "content-encoding") !== "gzip" || body[0] === 0x1f)
  return isEncoded ? { status, headers, body } : decodedResponse(status, headers, body)
}

/** What a recorder filtered out stands as `<NAME>` or `<<NAME>>`. */
const PLACEHOLDER = /<<?([A-Z][A-Z\d_]+)>>?/g

const draftOf = (interaction: unknown, environment: Variables): Draft => {
  const filled = (text: string): string =>
    text.replace(PLACEHOLDER, (whole, name: string) => fromEnvironment(name) ?? environment(name) ?? whole)
  const request = memberOf(interaction, "request")
  const method = scalarText(memberOf(request, "method"))
  const url = scalarText(memberOf(request, "uri") ?? memberOf(request, "url"))
  if (method === undefined || url === undefined) throw new Unusable("its request has no method or no uri")
  const body = bodyOf(request)
  if ([url, body].some((text) => typeof text === "string" && text.includes("<%=")))
    throw new Unusable("it holds ERB, which is never run")
  const headers = headersOf(request)
  if (body.length === 0 && Number(headerOf(headers, "content-length")) > 0)
    throw new Unusable("the cassette left out its body")
  const [, host] = /^(?:https?:\/\/)?<<?(\w+)>/.exec(filled(url)) ?? []
  if (host !== undefined) throw unset(host)
  // Ruby writes the method as a symbol.
  return {
    method: method.replace(/^:/, ""),
    url: filled(url),
    headers: headers.map(([name, value]) => [name, filled(value)]),
    body: typeof body === "string" ? filled(body) : body,
    response: responseOf(memberOf(interaction, "response")),
  }
}

export const readVcr =
  (interactions: ReadonlyArray<unknown>, environment: Variables): Pass =>
  () =>
    inBatches(interactions, (interaction, number) =>
      attempt(`interaction ${number}`, () => draftOf(interaction, environment)),
    )
