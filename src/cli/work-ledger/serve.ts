import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { isIPv6 } from "node:net"
import { metricsOf } from "../../evidence/metrics/gauges.ts"
import { trustedKeys } from "../../evidence/signing/keyring.ts"
import { configuredAddress, tenantOf } from "../../evidence/work-ledger/address.ts"
import { serverToken } from "../../evidence/work-ledger/http/token.ts"
import { openStore } from "../../evidence/work-ledger/sql/open.ts"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { plural } from "../../kernel/model/text.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { parseAddress } from "../frame/address.ts"
import { command, flag } from "../frame/command.ts"
import { claimSignals } from "../frame/signals.ts"
import { liveLayer } from "../services.ts"

export default command(
  "serve",
  {
    summary: "Take signed submissions over HTTP, for agents that hold no database credentials. SIGINT stops it.",
    example: "harness work-ledger serve --listen 127.0.0.1:7420",
  },
  { listen: flag("listen", "HOST:PORT. 127.0.0.1:7420 when left out.").pipe(Options.withDefault("127.0.0.1:7420")) },
  (options) =>
    Effect.gen(function* () {
      const listen = yield* parseAddress(options.listen)
      const { settings } = yield* Workspace
      const address = yield* configuredAddress
      if (address.kind === "http") {
        return yield* new InvalidInput({
          problem: "`workLedger.url` names a server, and a server needs a database.",
          next: "Run it in a workspace whose `workLedger.url` is a `file:` or `postgres:` URL, or is left out.",
        })
      }
      const { token, file } = yield* serverToken
      const trusted = yield* trustedKeys
      const tenant = tenantOf(settings)
      const store = yield* openStore(address, tenant)
      const { serve } = yield* Effect.promise(() => import("../../evidence/work-ledger/http/server.ts"))
      const port = yield* serve({ store, tenant, trusted, token, listen, metrics: yield* metricsOf(store) })
      if (settings.triage !== undefined) {
        const { tryDelivery } = yield* Effect.promise(() => import("../../evidence/triage/delivery.ts"))
        yield* Effect.forkScoped(
          Effect.repeat(tryDelivery(store, settings.triage, "1 minute"), Schedule.spaced("10 seconds")),
        )
      }

      const stopped = claimSignals()
      const url = `http://${isIPv6(listen.host) ? `[${listen.host}]` : listen.host}:${port}`
      yield* Effect.log(`The token is ${file === undefined ? "`workLedger.token`" : `in ${file}`}.`)
      yield* Effect.log(`Serving at ${url} for the tenant ${tenant}, trusting ${plural(trusted.length, "key")}.`)
      yield* Effect.promise(() => stopped)
      return {
        json: { url, tenant },
        text: "The server has stopped. Next: `harness work-ledger export --out FILE` backs it up.",
      }
    }).pipe(Effect.provide(liveLayer())),
)
