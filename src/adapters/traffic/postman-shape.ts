import * as Schema from "effect/Schema"
import { maybe, shaped, Text } from "./shape.ts"

// The parts of Postman's collection format, versions 2.0 and 2.1, that bear on a request.

const text = maybe(Text)
const oneOrMany = maybe(Schema.Union(Schema.String, Schema.Array(Text)))

const Pair = Schema.Struct({
  key: text,
  value: text,
  disabled: maybe(Schema.Boolean),
  type: text,
  src: oneOrMany,
  contentType: text,
})
export type Pair = typeof Pair.Type

const pairs = maybe(Schema.Array(Pair))
const header = maybe(Schema.Union(Schema.String, Schema.Array(Pair)))

const Url = Schema.Struct({
  raw: text,
  protocol: text,
  host: oneOrMany,
  port: text,
  path: oneOrMany,
  query: pairs,
  variable: pairs,
})
export type Url = typeof Url.Type

const Body = Schema.Struct({
  mode: text,
  disabled: maybe(Schema.Boolean),
  raw: text,
  urlencoded: pairs,
  formdata: pairs,
  file: maybe(Schema.Struct({ src: text, content: text })),
  graphql: maybe(Schema.Struct({ query: text, variables: maybe(Schema.Unknown) })),
  options: maybe(Schema.Struct({ raw: maybe(Schema.Struct({ language: text })) })),
})
export type Body = typeof Body.Type

const Request = Schema.Struct({ method: text, url: maybe(Schema.Union(Schema.String, Url)), header, body: maybe(Body) })
export type Request = typeof Request.Type

const Saved = Schema.Struct({ code: text, header, body: text })

export const decodeItem = shaped(Schema.Struct({ request: Request, response: maybe(Schema.Array(Saved)) }))
