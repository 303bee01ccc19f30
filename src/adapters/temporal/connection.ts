import type { TLSConfig } from "@temporalio/client"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { readFile } from "node:fs/promises"
import path from "node:path"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { reveal } from "../../kernel/settings/secret.ts"
import { temporal, type TemporalSettings } from "./sdk.ts"

/** What the client's connection and the worker's both take. */
interface Options {
  readonly address: string
  readonly apiKey: string | undefined
  readonly tls: TLSConfig | undefined
}

const tlsOf = ({
  ca,
  cert,
  key,
  serverName,
}: NonNullable<TemporalSettings["tls"]>): Effect.Effect<TLSConfig, Failure, Workspace> =>
  Effect.gen(function* () {
    if ((cert === undefined) !== (key === undefined)) {
      return yield* new InvalidInput({
        problem: "`runner.temporal.tls` has only one of `cert` and `key`.",
        next: "Name both in harness.config.ts, or neither.",
      })
    }
    const { root } = yield* Workspace
    const [serverRootCACertificate, crt, secret] = yield* storage("read `runner.temporal.tls`", () =>
      Promise.all(
        [ca, cert, key].map(async (file) => (file === undefined ? file : readFile(path.resolve(root, file)))),
      ),
    )
    const clientCertPair = crt && secret && { crt, key: secret }
    return { serverRootCACertificate, clientCertPair, serverNameOverride: serverName }
  })

/** Open until the scope closes. */
export const connect = <A extends { close(): Promise<void> }>(
  settings: TemporalSettings,
  kind: { connect(options: Options): Promise<A> },
): Effect.Effect<A, Failure, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const { address } = settings
    const apiKey = settings.apiKey === undefined ? undefined : (yield* reveal(settings.apiKey)).trim()
    // A key never travels in the clear.
    const tls = settings.tls === undefined && apiKey === undefined ? undefined : yield* tlsOf(settings.tls ?? {})
    return yield* Effect.acquireRelease(
      temporal(`reach Temporal at ${address} ${tls ? "over" : "without"} TLS`, () =>
        kind.connect({ address, apiKey, tls }),
      ),
      (open) => Effect.ignore(temporal("leave Temporal", () => open.close())),
    )
  })
