import type * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { Tap } from "../model/tap.ts"
import type { ShadowTap } from "../services/shadow-tap.ts"
import { Millis, named, Secret } from "./primitives.ts"

const Names = Schema.NonEmptyArray(Schema.NonEmptyString)

/** A URL or `host:port`, the environment variable that holds one, or the name of one of a lab's addresses. */
const Address = Schema.Union(Secret, Schema.Struct({ address: Schema.String }))
export type Address = typeof Address.Type

const timing = {
  /** While recording, a step is over once nothing has happened for this long. */
  settleMs: Schema.optional(Millis),
  /** The longest wait for an effect that the recording holds. */
  timeoutMs: Schema.optional(Millis),
  /** The silence that ends a pass. */
  drainMs: Schema.optional(Millis),
}

/** From this side's name for a destination, a table or a `table.column` to the name under which it is compared. */
const rename = Schema.optional(Schema.Record({ key: Schema.String, value: Schema.NonEmptyString }))

const server = {
  url: Address,
  /** In place of the URL's own. */
  user: Schema.optional(Secret),
  password: Schema.optional(Secret),
  /** A PEM file with the private CA that signed the server's certificate. */
  ca: Schema.optional(Schema.String),
}

const messages = {
  /** A header that the service copies from a request into the messages that it causes. */
  correlation: Schema.optional(Schema.NonEmptyString),
}

const Outbox = Schema.Struct({
  table: Schema.String,
  /** The column that names the destination. */
  destination: Schema.String,
  /** The column that holds the message. */
  payload: Schema.String,
  /** The column that holds the message's key, if order matters only within one. */
  key: Schema.optional(Schema.String),
  /** The taps on which the queued messages appear. */
  publishedOn: Names,
  /** Pairs a row with its message where the relay changes the payload. */
  id: Schema.optional(Schema.Struct({ column: Schema.String, header: Schema.String })),
})
export type OutboxSettings = typeof Outbox.Type

const rows = {
  /** Every table of the database when left out. */
  tables: Schema.optional(Names),
  /** Text columns, as `table.column`, that hold JSON. */
  json: Schema.optional(Names),
  outbox: Schema.optional(Outbox),
}

const Stomp = Schema.Struct({
  kind: Schema.Literal("stomp"),
  ...server,
  /** Such as `/topic/order.>`. */
  topics: Names,
  /** The header that holds a message's key. */
  keyHeader: Schema.optional(Schema.String),
  /** The service sends messages without a payload, and none of the JMS kinds that look the same over STOMP. */
  emptyMessages: Schema.optional(Schema.Boolean),
  rename,
  ...messages,
  ...timing,
})

const Kafka = Schema.Struct({
  kind: Schema.Literal("kafka"),
  ...server,
  topics: Names,
  sasl: Schema.optional(Schema.Literal("plain", "scram-sha-256", "scram-sha-512")),
  rename,
  ...messages,
  ...timing,
})

const Database = Schema.Struct({
  kind: Schema.Literal("mysql", "postgres"),
  ...server,
  /** In place of the URL's own. */
  database: Schema.optional(Schema.String),
  rename,
  ...rows,
  ...timing,
})

const Http = Schema.Struct({
  kind: Schema.Literal("http"),
  /** Where the stub listens: a port on loopback. */
  listen: Address,
  /** Where legacy's calls go while recording. */
  upstream: Schema.optional(Address),
  ca: server.ca,
  ...timing,
})

const OwnTap = Schema.declare(
  (value): value is Tap | Layer.Layer<ShadowTap, unknown> =>
    Predicate.hasProperty(value, "attach") || Predicate.hasProperty(value, Symbol.for("effect/Layer")),
  { description: "an object with `attach`, or a layer that provides ShadowTap" },
)

const Custom = Schema.Struct({ kind: Schema.Literal("custom"), tap: OwnTap, rename, ...messages, ...rows, ...timing })

const TapSettings = Schema.Union(Stomp, Kafka, Database, Http, Custom)
export type TapSettings = typeof TapSettings.Type

/** One target's shadow-taps, by name. */
export const TargetEffects = named(TapSettings)

export type TapSettingsOf<Kind> = TapSettings & { readonly kind: Kind }
