import * as Schema from "effect/Schema"
import { AdapterSettings } from "./adapter.ts"
import { named, Positive, Secret } from "./primitives.ts"

const Days = Schema.optional(Schema.Positive)

export const Settings = Schema.Struct({
  adapters: named(AdapterSettings),
  /** PEM files of the public keys whose signatures count, besides the workspace's own. */
  trustedKeys: Schema.optional(Schema.Array(Schema.String)),
  /** How many days a set of each retention class is kept by `harness fixtures expire`. */
  retention: Schema.optional(Schema.Struct({ PCI: Days, PII: Days, "non-sensitive": Days })),
  /** `file:`, `postgres:`, or the `http(s):` address of `harness work-ledger serve`. Embedded SQLite when left out. */
  workLedger: Schema.optional(
    Schema.Struct({
      url: Schema.optional(Secret),
      token: Schema.optional(Secret),
      tenant: Schema.optional(Schema.String),
    }),
  ),
  triage: Schema.optional(Schema.Struct({ webhook: Secret, token: Schema.optional(Secret) })),
  /** Keeps fixture sets and bundles in a bucket. Credentials come from the usual AWS variables. */
  store: Schema.optional(
    Schema.Struct({
      s3: Schema.Struct({
        bucket: Schema.String,
        prefix: Schema.optional(Schema.String),
        endpoint: Schema.optional(Schema.String),
        region: Schema.optional(Schema.String),
      }),
    }),
  ),
  runner: Schema.optional(
    Schema.Struct({
      temporal: Schema.Struct({
        address: Schema.String,
        namespace: Schema.optional(Schema.String),
        taskQueue: Schema.optional(Schema.String),
        /** Sent as a bearer token. It turns TLS on. */
        apiKey: Schema.optional(Secret),
        /** PEM files: a private CA, and a client's certificate and key. `{}` trusts the public CAs. */
        tls: Schema.optional(
          Schema.Struct({
            ca: Schema.optional(Schema.String),
            cert: Schema.optional(Schema.String),
            key: Schema.optional(Schema.String),
            serverName: Schema.optional(Schema.String),
          }),
        ),
      }),
    }),
  ),
  /** An OpenAI-compatible endpoint that explains divergences. It has no say in any verdict. */
  advisory: Schema.optional(
    Schema.Struct({
      url: Schema.String,
      model: Schema.String,
      apiKey: Schema.optional(Secret),
      maxTokensPerRun: Schema.optionalWith(Positive, { default: () => 8000 }),
    }),
  ),
})

/** The configuration with its defaults filled in. */
export type Settings = typeof Settings.Type

/** What harness.config.ts exports. */
export type HarnessConfig = typeof Settings.Encoded
