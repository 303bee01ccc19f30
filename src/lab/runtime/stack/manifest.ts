import * as Schema from "effect/Schema"
import { Command, Positive } from "../../../kernel/settings/primitives.ts"

export const MANIFEST_VERSION = 1

/** Short, since it becomes part of a socket's path, and plain enough for a container and an environment variable. */
export const NAME = /^[a-z][a-z0-9-]{0,39}$/

const matching = (pattern: RegExp, expected: string): Schema.filter<typeof Schema.String> =>
  Schema.String.pipe(Schema.filter((text) => pattern.test(text) || `${JSON.stringify(text)} is not ${expected}`))

const keyed = <A, I>(
  pattern: RegExp,
  expected: string,
  value: Schema.Schema<A, I>,
): Schema.Schema<Readonly<Record<string, A>>, Readonly<Record<string, I>>> =>
  Schema.Record({ key: Schema.String, value }).pipe(
    Schema.filter((record) =>
      Object.keys(record)
        .filter((key) => !pattern.test(key))
        .map((key) => `${JSON.stringify(key)} is not ${expected}`),
    ),
  )

const byName = <A, I>(value: Schema.Schema<A, I>): ReturnType<typeof keyed<A, I>> =>
  keyed(NAME, "a name of lower-case letters, digits and dashes", value)

const VARIABLE = [/^[A-Za-z_]\w*$/, "the name of an environment variable"] as const

const Env = Schema.optionalWith(keyed(...VARIABLE, Schema.String), { default: () => ({}) })
const Commands = Schema.optionalWith(Schema.Array(Command), { default: () => [] })
const PortNumber = Schema.Int.pipe(Schema.between(1024, 65_535))
const InLab = matching(/^(?!\/)(?!(.*\/)?\.\.(\/|$)).+$/, "a path inside the lab's folder")
const Image = matching(
  /^(?!.*:latest@)[^\s@]+@sha256:[0-9a-f]{64}$/,
  "pinned: write name@sha256:<digest>, never :latest or a bare tag",
)

const Pattern = Schema.String.pipe(
  Schema.filter((source) => {
    try {
      return new RegExp(`${source}|`).exec("")!.length === 2 || "needs exactly one group, around the port"
    } catch {
      return "is no regular expression"
    }
  }),
)

const Service = Schema.Struct({
  image: Schema.optional(Image),
  setup: Commands,
  command: Command,
  env: Env,
  /** A port that is `"free"` or announced is the same number outside, for protocols that advertise their address. */
  port: Schema.optional(Schema.Union(PortNumber, Schema.Literal("free"), Schema.Struct({ announced: Pattern }))),
  health: Schema.optional(Schema.Union(Schema.Struct({ path: Schema.String }), Schema.Struct({ command: Command }))),
  bootTimeoutMs: Schema.optionalWith(Positive, { default: () => 30_000 }),
  seed: Commands,
  reset: Commands,
  jobs: Schema.optionalWith(Schema.Record({ key: Schema.String, value: Command }), { default: () => ({}) }),
})
export type Service = typeof Service.Type

const Fields = Schema.Struct({
  version: Schema.Literal(MANIFEST_VERSION),
  /** All that the lab sees of its folder, and all of it that the digest covers. */
  files: Schema.optionalWith(Schema.Array(InLab), { default: () => [] }),
  runtimes: Schema.optionalWith(
    byName(Schema.Union(Schema.Struct({ conda: InLab }), Schema.Struct({ debian: InLab }))),
    { default: () => ({}) },
  ),
  /** What the sandbox borrows from this machine, unpinned. */
  host: Schema.optional(
    Schema.Struct({
      packages: Schema.optional(Schema.Array(matching(/^[a-z0-9][a-z0-9+.-]+$/, "a Debian package's name"))),
      paths: Schema.optional(Schema.Array(matching(/^\/./, "an absolute path below /"))),
    }),
  ),
  /** Runs the lab on Docker Compose. `gate` is an image with socat. */
  compose: Schema.optional(Schema.Struct({ gate: Image })),
  env: Env,
  credentials: Schema.optionalWith(Schema.Array(matching(...VARIABLE)), { default: () => [] }),
  serves: Schema.optional(Schema.String),
  /** Ports inside that lead to the harness: the only ways out. */
  bridges: Schema.optionalWith(byName(PortNumber), { default: () => ({}) }),
  services: byName(Service),
})
export type Manifest = typeof Fields.Type

/** The service that requests go to. */
export const frontOf = (manifest: Manifest): string => manifest.serves ?? Object.keys(manifest.services).at(-1) ?? ""

const conflicts = (manifest: Manifest): Array<string> => {
  const services = Object.entries(manifest.services)
  const onCompose = manifest.compose !== undefined
  const ports = [...services.map(([, { port }]) => port), ...Object.values(manifest.bridges)].filter(Number.isInteger)
  return [
    manifest.services[frontOf(manifest)]?.port === undefined && "`serves`, or else the last service, needs a port",
    new Set(ports).size < ports.length && "two services or bridges have the same port",
    onCompose &&
      (Object.keys(manifest.runtimes).length > 0 || manifest.host !== undefined) &&
      "on Compose, images take the place of `runtimes` and `host`",
    ...services.flatMap(([name, { image, health, port }]) => [
      onCompose !== (image !== undefined) && `${name}: \`compose\` and an \`image\` for each service go together`,
      health !== undefined && "path" in health && port === undefined && `${name}: a health path needs a port`,
      Object.hasOwn(manifest.bridges, name) && `${name} is both a service and a bridge`,
    ]),
  ].filter((conflict) => conflict !== false)
}

export const Manifest = Fields.pipe(Schema.filter(conflicts))
