import * as Schema from "effect/Schema"
import type { Oracle } from "../model/oracle.ts"
import { Millis, named, Percent, Positive } from "./primitives.ts"

const Text = Schema.optional(Schema.String)
const Types = Schema.optional(Schema.Array(Schema.String))

type Records = Iterable<object> | AsyncIterable<object>

const Reader = Schema.declare((value): value is () => Records | Promise<Records> => typeof value === "function", {
  description: "a function that gives records",
})

const CustomOracle = Schema.declare(
  (value): value is Oracle =>
    typeof value === "object" &&
    value !== null &&
    "reads" in value &&
    "check" in value &&
    typeof value.check === "function",
  { description: "an object with `reads` and `check`" },
)

export const Source = Schema.Struct({
  /** A file, by its path from the workspace's root. */
  csv: Text,
  /** The file's decimal mark, where its numbers leave it in doubt. */
  decimal: Schema.optional(Schema.Literal(".", ",")),

  /** A keyset-paginated JSON list that one of the two targets serves. It is only ever read, with GET. */
  path: Schema.optional(Schema.String.pipe(Schema.pattern(/^\/[!-~]*$/, { description: "a path and query" }))),
  side: Schema.optional(Schema.Literal("legacy", "candidate")),
  /** The query parameter that takes the cursor. `after` when left out. */
  after: Text,
  /** The member of a page that holds the next cursor. Without it, the cursor is the last record's key. */
  next: Text,
  /** The member of a page that holds its records, where it has several lists. */
  items: Text,

  /** Any other source, such as a database query. */
  read: Schema.optional(Reader),

  /** What reports call the source. */
  name: Text,
  /** From the oracle's name for a field to the source's. */
  columns: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.String })),
  /** Keeps only the rows that hold one of these values in each of these columns, such as `{ Type: ["Settled"] }`. */
  only: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.NonEmptyArray(Schema.String) })),
  /** Amounts count cents, or whatever the currency's smallest unit is. */
  minorUnits: Schema.optional(Schema.Boolean),
  maxRows: Schema.optionalWith(Positive, { default: () => 1_000_000 }),
}).pipe(
  Schema.filter(({ csv, path, read, side }) => {
    if ([csv, path, read].filter((way) => way !== undefined).length !== 1) return "needs one of csv, path and read"
    return (path === undefined) === (side === undefined) ? undefined : "path and side go together"
  }),
)
export type Source = typeof Source.Type

const OneOracle = Schema.Struct({
  kind: Schema.Literal("order-store", "settlement", "contract", "custom"),
  oracle: Schema.optional(CustomOracle),
  feed: Source,
  /** Without one the oracle is unavailable, never a pass. */
  source: Schema.optional(Source),
  /** The percentage of the sample that must be posted. */
  threshold: Schema.optionalWith(Percent, { default: () => 100 }),
  /** The source covers more than the feed does, so a row without an event is no gap. */
  sourceIsWider: Schema.optional(Schema.Boolean),
  /** More event types. They win over the built-in ones. */
  types: Schema.optional(Schema.Struct({ charge: Types, refund: Types, none: Types })),
  /** How a contract's fee is rounded to the currency's smallest unit. Half up when left out. */
  rounding: Schema.optional(Schema.Literal("half-up", "half-even", "up", "down")),
  timeoutMs: Schema.optionalWith(Millis, { default: () => 300_000 }),
}).pipe(
  Schema.filter(({ kind, oracle }) =>
    (kind === "custom") === (oracle !== undefined) ? undefined : 'kind "custom" and oracle go together',
  ),
)
export type OneOracle = typeof OneOracle.Type

export const OracleSettings = named(OneOracle)
