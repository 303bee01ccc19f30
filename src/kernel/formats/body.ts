import { type Body, type Header, headerOf, mediaTypeOf, type Part } from "../model/exchange.ts"
import { readLike } from "../value/json-align.ts"
import { tapeOf } from "../value/json-tape.ts"
import { gather } from "../value/gather.ts"
import { type Member, objectOf, unparseable, Value } from "../value/value.ts"
import { eventStreamValue } from "./event-stream.ts"
import { formValue } from "./form.ts"
import { headersValue } from "./headers.ts"
import { jsonValue, ndjsonValue } from "./json.ts"
import { type Format, formatOf } from "./media-type.ts"
import { htmlValue, textValue } from "./text.ts"
import { xmlValue } from "./xml.ts"

const READERS: Readonly<Record<Exclude<Format, "json">, (text: string) => Value>> = {
  ndjson: ndjsonValue,
  xml: xmlValue,
  form: formValue,
  events: eventStreamValue,
  html: htmlValue,
  text: textValue,
}

const parameterOf = (disposition: string, name: string): string | undefined => {
  const match = new RegExp(String.raw`;\s*${name}=(?:"([^"]*)"|([^;]*))`, "i").exec(disposition)
  return match?.[1] ?? match?.[2]
}

/** A plain form field stands as its value. Any other part has `headers` and `body`. */
const partMember = ({ headers, body }: Part): Member => {
  const disposition = headerOf(headers, "content-disposition") ?? ""
  const name = parameterOf(disposition, "name")
  const isField = /^form-data;\s*name=(?:"[^"]*"|[^;]*)$/i.test(disposition)
  const rest = headersValue(
    headers,
    (header) => header !== "content-length" && !(isField && header === "content-disposition"),
  )
  const value = bodyValue(headers, body)
  const isPlain = isField && rest.children.every(({ text }) => text === "text/plain")
  return [
    name ?? "part",
    isPlain
      ? value
      : objectOf([
          ["headers", rest],
          ["body", value],
        ]),
  ]
}

/** A body, read as its content type says. `like` is a body of that type that it probably resembles, which only makes that quicker. */
export const bodyValue = (headers: ReadonlyArray<Header>, body: Body, like?: Value): Value => {
  switch (body.kind) {
    case "parts":
      return gather(body.parts.map(partMember))
    case "binary":
      return Value.leaf("opaque", body.digest)
    case "digest":
      return body.problem === undefined ? Value.leaf("opaque", body.digest) : unparseable(body.digest, body.problem)
    case "text": {
      const format = formatOf(mediaTypeOf(headers))
      if (body.text === "") return format === "json" ? Value.leaf("empty", "<no body>") : Value.string("")
      if (format !== "json") return like?.traits?.reread?.(body.text) ?? READERS[format](body.text)
      return like === undefined
        ? jsonValue(body.text, tapeOf(body))
        : (readLike(like, body.text) ?? jsonValue(body.text))
    }
  }
}
