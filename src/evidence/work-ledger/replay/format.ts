import * as Schema from "effect/Schema"
import { canonicalJson, sha256 } from "../../../kernel/model/hash.ts"
import { LOG_VERSION } from "../log/entry.ts"
import { Count } from "../log/schemas.ts"

// An export is canonical NDJSON: a header, a line for each entry, and a trailer.

export const FORMAT = "parity-harness/work-ledger"

export const Header = Schema.Struct({ format: Schema.Literal(FORMAT), version: Count, tenant: Schema.NonEmptyString })

export const Trailer = Schema.Struct({ events: Count, merkleRoot: Schema.String, projectionHash: Schema.String })
export type Trailer = typeof Trailer.Type

export const headerLine = (tenant: string): string =>
  `${canonicalJson({ format: FORMAT, version: LOG_VERSION, tenant })}\n`

export const entryLine = ({ body, hash }: { readonly body: string; readonly hash: string }): string =>
  `{"entry":${body},"hash":${JSON.stringify(hash)}}\n`

const AFTER_BODY = entryLine({ body: "", hash: sha256("") }).length - '{"entry":\n'.length

/** Where `entryLine` puts the body, in a line without its end. */
export const bodyIn = (line: string): string => line.slice('{"entry":'.length, -AFTER_BODY)

export const trailerLine = (trailer: Trailer): string => `${canonicalJson(trailer)}\n`
