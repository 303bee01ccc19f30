import { Effect, Layer } from "effect"
import { signingKey } from "../../src/evidence/signing/keyring.ts"
import { serve, type ServerOptions } from "../../src/evidence/work-ledger/http/server.ts"
import { WorkLedgerLive } from "../../src/evidence/work-ledger/live.ts"
import { openStore } from "../../src/evidence/work-ledger/sql/open.ts"
import { scratchFolder } from "./project.ts"
import { settingsWith, workspaceAt } from "./settings.ts"

export const TOKEN = "a-made-up-token-for-tests"

/** The live layer of a workspace whose configuration has `config` at its top. */
export const liveWorkLedger = (config = {}, root = scratchFolder()) =>
  Layer.provideMerge(WorkLedgerLive, workspaceAt(root, settingsWith({ config })))

/** A server over an empty work-ledger, which trusts the key of the workspace at `root`. It lives as long as the scope. */
export const servedWorkLedger = (root: string, more: Partial<ServerOptions> = {}) =>
  Effect.gen(function* () {
    const key = yield* Effect.provide(signingKey, workspaceAt(root))
    const tenant = "team"
    const store = yield* openStore({ kind: "sqlite", url: ":memory:", name: "memory" }, tenant)
    const listen = { host: "127.0.0.1", port: 0 }
    const port = yield* serve({ store, tenant, trusted: [key], token: TOKEN, listen, ...more })
    return { url: `http://127.0.0.1:${port}`, store, key }
  })
