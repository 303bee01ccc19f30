import * as Effect from "effect/Effect"
import { readFile } from "node:fs/promises"
import path from "node:path"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import { TargetNotAllowed } from "../../kernel/model/unverifiable.ts"
import type { Target } from "../../kernel/services/lab.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { isAllowedHost } from "../../kernel/settings/allowlist.ts"
import type { Address } from "../../kernel/settings/effects.ts"
import type { Secret } from "../../kernel/settings/primitives.ts"
import { reveal } from "../../kernel/settings/secret.ts"

/** A broker, database or upstream that the allowlist admits. */
export interface Server {
  readonly host: string
  readonly port: number
  /** Decoded, without its leading and closing slash. */
  readonly path: string
  readonly user?: string
  readonly password?: string
  readonly tls?: { readonly ca?: string }
}

interface Spelled {
  readonly url: Address
  readonly user?: Secret
  readonly password?: Secret
  readonly ca?: string
}

/** Each kind's schemes, with their usual port and whether they mean TLS. */
const SCHEMES = {
  stomp: { stomp: [61613], tcp: [61613], "stomp+ssl": [61614, true] },
  kafka: { kafka: [9092], "kafka+ssl": [9093, true] },
  mysql: { mysql: [3306], mariadb: [3306], "mysql+ssl": [3306, true] },
  postgres: { postgres: [5432], postgresql: [5432], "postgres+ssl": [5432, true] },
  http: { http: [80], https: [443, true] },
} as const
type Kind = keyof typeof SCHEMES

const textOf = (address: Address, { addresses }: Target, where: string): Effect.Effect<string, InvalidInput> => {
  if (typeof address === "string" || "env" in address) return reveal(address)
  return Object.hasOwn(addresses, address.address)
    ? Effect.succeed(addresses[address.address]!)
    : new InvalidInput({
        problem: `${where} names the address ${JSON.stringify(address.address)}, which the target's lab lacks.`,
        next: suggest(address.address, Object.keys(addresses)),
      })
}

const parse = (kind: Kind, text: string): Server & { readonly secure: boolean } => {
  const url = new URL(text.includes("://") ? text : `${kind}://${text}`)
  const schemes: Readonly<Record<string, readonly [number, true?]>> = SCHEMES[kind]
  const scheme = schemes[url.protocol.slice(0, -1)]
  // An option such as sslmode or host would change where and how to connect, so none is passed over in silence.
  if (scheme === undefined || url.hostname === "" || url.search !== "") throw new TypeError()
  return {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: url.port === "" ? scheme[0] : Number(url.port),
    path: decodeURIComponent(url.pathname).replace(/^\/|\/$/g, ""),
    user: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password) || undefined,
    secure: scheme[1] === true,
  }
}

/** `where` is the setting's place in harness.config.ts. No error repeats the address, which may hold a password. */
export const resolveServer = (
  kind: Kind,
  spelled: Spelled,
  target: Target,
  where: string,
): Effect.Effect<Server, InvalidInput | TargetNotAllowed, Workspace> =>
  Effect.gen(function* () {
    const text = yield* textOf(spelled.url, target, where)
    const { secure, ...server } = yield* Effect.try({
      try: () => parse(kind, text.trim()),
      catch: () =>
        new InvalidInput({
          problem: `${where} is not an address that a ${kind} tap can use.`,
          next: `Write host:port, or a URL without a query that starts with ${Object.keys(SCHEMES[kind]).join(":// or ")}://.`,
        }),
    })
    if (!isAllowedHost(server.host, target.unit.adapterSettings.allowHosts, server.port)) {
      return yield* new TargetNotAllowed({ detail: `${where} names ${server.host}, which is off loopback.` })
    }
    const { root } = yield* Workspace
    const ca =
      spelled.ca === undefined
        ? undefined
        : yield* Effect.tryPromise({
            try: () => readFile(path.resolve(root, spelled.ca!), "utf8"),
            catch: (cause) =>
              new InvalidInput({ problem: `The CA for ${where}: ${messageOf(cause)}`, next: "Mend its `ca`." }),
          })
    return {
      ...server,
      user: spelled.user === undefined ? server.user : yield* reveal(spelled.user),
      password: spelled.password === undefined ? server.password : yield* reveal(spelled.password),
      tls: secure || ca !== undefined ? { ca } : undefined,
    }
  })
