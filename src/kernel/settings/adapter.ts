import * as Schema from "effect/Schema"
import { parseField } from "../rules/field.ts"
import { DeclaredScopeSettings } from "./decisions.ts"
import { ErasureSettings } from "./erasure.ts"
import { MaskingSettings } from "./masking.ts"
import { OracleSettings } from "./oracles.ts"
import { named, Percent } from "./primitives.ts"
import { Candidate, Legacy } from "./target.ts"

const Strings = Schema.Array(Schema.String)

const Host = Schema.String.pipe(
  Schema.pattern(/^[^/*]+$/, { description: "a host or host:port, with no scheme or wildcard" }),
)

const Field = Schema.String.pipe(
  Schema.filter((field) =>
    /^(?:response|events|outbox|rows|calls|\.\.)/.test(field) && parseField(field)
      ? undefined
      : "is not written as a field, such as response.body.totalCents",
  ),
)

export const UnitSettings = Schema.Struct({
  /** Lets the harness send writes to both targets. */
  mutations: Schema.optionalWith(Schema.Boolean, { default: () => false }),
  /** Fixture classes by route, such as `{ search: ["GET /items"] }`. A request in none is not recorded. */
  classes: Schema.optional(named(Strings)),
  /** The batch or cron work that belongs to the unit. */
  jobs: Schema.optional(Strings),
  /** Which of the targets' `effects` to watch. All of them when left out. */
  effects: Schema.optional(Strings),
  /** Which of the adapter's oracles bear on the verdict. */
  oracles: Schema.optional(Strings),
  declaredScope: Schema.optional(DeclaredScopeSettings),
})
export type UnitSettings = typeof UnitSettings.Type

export const AdapterSettings = Schema.Struct({
  legacy: Legacy,
  candidate: Candidate,
  units: named(UnitSettings),
  /** Hosts off loopback that a target may name. */
  allowHosts: Schema.optional(Schema.Array(Host)),
  /** The percentage of fixtures that must agree. */
  threshold: Schema.optionalWith(Percent, { default: () => 100 }),
  /** Fields that diverge at any rate. */
  critical: Schema.optional(Schema.Array(Field)),
  /** When set, the only response headers that are compared. */
  compareHeaders: Schema.optional(Strings),
  staleAfterDays: Schema.optional(Schema.Positive),
  /** Legacy is switched off: verify cites a signed self-check instead of running one. */
  retired: Schema.optional(Schema.Boolean),
  /** The units that the program has to cover. The configured ones when left out. */
  capabilities: Schema.optional(Strings),
  /** The service's OpenAPI document, for coverage in `harness report`. */
  openapi: Schema.optional(Schema.String),
  recorder: Schema.optional(Schema.Literal("built-in", "mitmproxy", "mitmproxy-forward")),
  masking: Schema.optional(MaskingSettings),
  oracles: Schema.optional(OracleSettings),
  erasure: Schema.optional(ErasureSettings),
}).pipe(
  // A work-ledger's server, which has no checkout, may declare capabilities alone.
  Schema.filter(
    ({ units, capabilities }) =>
      Object.keys(units).length > 0 || capabilities !== undefined || "needs a unit, such as units: { api: {} }",
  ),
)
export type AdapterSettings = typeof AdapterSettings.Type
