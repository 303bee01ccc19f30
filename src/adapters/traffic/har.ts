import * as Schema from "effect/Schema"
import { unescape } from "node:querystring"
import { type Header, headerOf, mediaTypeOf } from "../../kernel/model/exchange.ts"
import type { RawResponse } from "../../kernel/model/raw.ts"
import * as Drafts from "./draft.ts"
import { multipart, URLENCODED, urlencoded } from "./form.ts"
import { textAt } from "./json.ts"
import { maybe, shaped, Text } from "./shape.ts"

interface Pair {
  readonly name: string
  readonly value?: unknown
}

// Pairs are most of a file, and a plain test is many times as fast as a schema for each.
const isPair = (pair?: Partial<Pair> | null): boolean =>
  typeof pair?.name === "string" && typeof (pair.value ?? "") !== "object"
const Pairs = maybe(Schema.declare((list): list is ReadonlyArray<Pair> => Array.isArray(list) && list.every(isPair)))
const content = { mimeType: maybe(Schema.String), text: maybe(Schema.String), encoding: maybe(Schema.String) }
const Param = Schema.Struct({
  name: Schema.String,
  value: maybe(Schema.Union(Text, Schema.Object)),
  fileName: maybe(Schema.String),
  contentType: maybe(Schema.String),
})

const Entry = Schema.Struct({
  request: Schema.Struct({
    method: Schema.String,
    url: Schema.String,
    headers: Pairs,
    cookies: Pairs,
    queryString: Pairs,
    bodySize: maybe(Text),
    postData: maybe(Schema.Struct({ ...content, params: maybe(Schema.Array(Param)) })),
  }),
  response: maybe(Schema.Struct({ status: maybe(Text), headers: Pairs, content: maybe(Schema.Struct(content)) })),
})
type Entry = typeof Entry.Type
const decodeEntry = shaped(Entry)

const pairsOf = (pairs: Entry["request"]["headers"] = []): Array<Header> =>
  pairs.map(({ name, value }) => [name, String(value ?? "")])

const bodyOf = ({ text = "", encoding }: { text?: string; encoding?: string } = {}): string | Buffer =>
  encoding === "base64" ? Buffer.from(text, "base64") : text

/** Chrome keeps `params` as they were sent, and others decode them. A value with a valid escape is taken as sent. */
const formText = (text: string): string =>
  /%[\da-f]{2}/i.test(text) && !/[^\w.~*+!'()%-]|%(?![\da-f]{2})/i.test(text)
    ? unescape(text.replaceAll("+", " "))
    : text

const payloadOf = (
  { postData = {}, bodySize }: Entry["request"],
  given: ReadonlyArray<Header>,
): Pick<Drafts.Draft, "headers" | "body"> => {
  const { params = [], mimeType = "", text } = postData
  if (!text && params.length === 0) {
    if (Number(headerOf(given, "content-length") ?? 0) > 0 || (Number(bodySize) > 0 && mimeType !== "")) {
      throw new Drafts.Unusable("the export left out its body")
    }
    return { headers: given }
  }
  const headers = Drafts.withDefault(given, "content-type", mimeType)
  const isMultipart = mediaTypeOf(headers).startsWith("multipart/")
  // Browsers leave an uploaded file's bytes out of both `text` and `params`.
  if (params.some(({ fileName, value }) => fileName && (value === "(binary)" || (!value && !text)))) {
    throw new Drafts.Unusable("the export left out the file that it uploads")
  }
  if (text) return { headers, body: bodyOf(postData) }
  // Some exporters take a JSON body apart, and its types and spelling are lost.
  if (/json/.test(mediaTypeOf(headers)) || params.some(({ value }) => typeof value === "object"))
    throw new Drafts.Unusable("the export left out its body")
  const fields = params.map(({ name, value = "", fileName, contentType }) => ({
    name,
    value: String(value),
    fileName,
    type: contentType,
  }))
  if (isMultipart) return multipart(fields, headers)
  return {
    headers: Drafts.withDefault(headers, "content-type", URLENCODED),
    body: urlencoded(fields.map(({ name, value }) => ({ name: formText(name), value: formText(value) }))),
  }
}

const responseOf = ({ status, headers, content }: Entry["response"] = {}): RawResponse | undefined => {
  if (!(Number(status) >= 100)) return undefined
  // Firefox joins repeated headers with line feeds.
  const lines = pairsOf(headers).flatMap(([name, value]) => value.split("\n").map((line): Header => [name, line]))
  const typed = Drafts.withDefault(lines, "content-type", content?.mimeType ?? "")
  return Drafts.decodedResponse(Number(status), typed, bodyOf(content))
}

const draftOf = (item: unknown): Drafts.Draft => {
  const { request, response } = decodeEntry(item)
  const status = Number(response?.status)
  if (status <= 0 && /block/i.test(textAt(item, "response", "_error")))
    throw new Drafts.Unusable("the browser blocked it")
  const cookies = pairsOf(request.cookies).map((pair) => pair.join("="))
  // WebPageTest lists the request line among the headers.
  const listed = Drafts.without(pairsOf(request.headers), /^[A-Z]+ \//)
  const headers = Drafts.withDefault(listed, "cookie", cookies.join("; "))
  // A 304 compares nothing, and the browser's cached validators mean nothing to the candidate.
  const fresh = status === 304 ? Drafts.without(headers, /^if-(?:none-match|modified-since)$/i) : headers
  // Insomnia keeps the query only in `queryString`.
  const query = request.url.includes("?") ? [] : pairsOf(request.queryString).map(([name, value]) => ({ name, value }))
  return {
    method: request.method,
    url: Drafts.withQuery(request.url, urlencoded(query)),
    ...payloadOf(request, fresh),
    response: responseOf(response),
  }
}

/** The format leaves ordering to the reader, and a scenario must replay in the order in which it was sent. */
export const readHar = (entries: ReadonlyArray<unknown>): Drafts.Pass => {
  const placed = entries.map((entry, index) => ({
    entry,
    place: `entry ${index + 1}`,
    start: Date.parse(textAt(entry, "startedDateTime")),
  }))
  if (placed.every(({ start }) => !Number.isNaN(start))) placed.sort((a, b) => a.start - b.start)
  return () => Drafts.inBatches(placed, ({ entry, place }) => Drafts.attempt(place, () => draftOf(entry)))
}
