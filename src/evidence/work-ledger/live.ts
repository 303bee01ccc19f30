import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { WorkLedgerUnavailable } from "../../kernel/model/failure.ts"
import { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { configuredAddress, tenantOf } from "./address.ts"
import { onDemand } from "./on-demand.ts"

const connect = Effect.gen(function* () {
  const { settings } = yield* Workspace
  const address = yield* configuredAddress
  const service: WorkLedger["Type"] =
    address.kind === "http"
      ? yield* (yield* Effect.promise(() => import("./http/client.ts"))).connectHttp(address.url)
      : yield* (yield* Effect.promise(() => import("./sql/open.ts"))).openStore(address, tenantOf(settings))
  if (settings.triage === undefined) return service
  return (yield* Effect.promise(() => import("../triage/delivery.ts"))).withDelivery(service, settings.triage)
}).pipe(
  Effect.mapError((error) =>
    error._tag === "WorkLedgerUnavailable" ? error : new WorkLedgerUnavailable({ detail: error.message }),
  ),
)

/** The work-ledger that harness.config.ts names. It connects on first use. */
export const WorkLedgerLive: Layer.Layer<WorkLedger, never, Workspace> = Layer.scoped(WorkLedger, onDemand(connect))
