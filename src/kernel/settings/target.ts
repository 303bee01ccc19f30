import * as Schema from "effect/Schema"
import { TargetEffects } from "./effects.ts"
import { Command, Millis, named, Positive, Secret } from "./primitives.ts"

const Reset = Schema.Union(
  Schema.Struct({
    request: Schema.String.pipe(
      Schema.pattern(/^[A-Z]+ \/\S*$/, { description: 'a method and a path, such as "POST /reset"' }),
    ),
  }),
  Schema.Struct({ command: Command }),
)

const Headers = Schema.Record({ key: Schema.String, value: Secret }).pipe(
  Schema.filter(
    (headers) =>
      Object.keys(headers).every((name) => /^[\w.-]+$/.test(name)) ||
      "has a name of more than letters, digits, dots, dashes and underscores",
  ),
)

const fields = {
  url: Schema.optional(Schema.String),
  /** Started with `PORT` set to a free port, unless `url` says where it listens. */
  command: Schema.optional(Command),
  /** The name of a folder under `labs/`. */
  lab: Schema.optional(Schema.String),
  /** A module whose default export is decision logic. */
  decide: Schema.optional(Schema.String),
  /** A lab whose services this target needs. It is booted first, and a command gets `LAB_ADDRESS_<NAME>` for each. */
  uses: Schema.optional(Schema.String),
  cwd: Schema.optional(Schema.String),
  env: Schema.optional(Schema.Record({ key: Schema.String, value: Secret })),
  /** A path that answers below 500 once the command is ready. Without it, an open port is enough. */
  health: Schema.optional(Schema.String),
  bootTimeoutMs: Schema.optionalWith(Millis, { default: () => 30_000 }),
  /** Sent in place of the recorded headers. */
  headers: Schema.optional(Headers),
  /** A PEM file with the private CA that signed the target's certificate. */
  ca: Schema.optional(Schema.String),
  reset: Schema.optional(Reset),
  concurrency: Schema.optionalWith(Positive, { default: () => 8 }),
  timeoutMs: Schema.optionalWith(Millis, { default: () => 30_000 }),
  /** What `JOB /<name>` runs. */
  jobs: Schema.optional(named(Command)),
  effects: Schema.optional(TargetEffects),
}

const oneWay = (target: { url?: unknown; command?: unknown; lab?: unknown; decide?: unknown }): string | undefined =>
  [target.url ?? target.command, target.lab, target.decide].filter((way) => way !== undefined).length === 1
    ? undefined
    : "needs exactly one of url, command, lab and decide, though a command may have a url"

export const Legacy = Schema.Struct({
  ...fields,
  /** Change it when legacy changes, and older sets become stale. A lab has its own. */
  version: Schema.optional(Schema.String),
}).pipe(Schema.filter(oneWay))

export const Candidate = Schema.Struct({
  ...fields,
  /** Globs of the files that the candidate's content hash covers. */
  sources: Schema.NonEmptyArray(Schema.String),
}).pipe(Schema.filter(oneWay))

export type TargetSettings = typeof Legacy.Type | typeof Candidate.Type
