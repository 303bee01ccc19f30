import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { WorkLedgerUnavailable } from "../../kernel/model/failure.ts"
import { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { DEFAULT_TENANT } from "./log/entry.ts"
import { forwardingTo, onDemand } from "./on-demand.ts"
import { openStore } from "./sql/open.ts"

/**
 * A work-ledger that touches no disk and ends with its layer. It is SQLite in memory, so that a test meets the very gate
 * that a real one has. While `faults.down` is true, every call fails.
 */
export const workLedgerMemory = (faults: { readonly down?: boolean } = {}): Layer.Layer<WorkLedger> =>
  Layer.scoped(
    WorkLedger,
    Effect.map(onDemand(openStore({ kind: "sqlite", url: ":memory:", name: "memory" }, DEFAULT_TENANT)), (service) =>
      forwardingTo(
        Effect.suspend(() =>
          faults.down ? new WorkLedgerUnavailable({ detail: "it was told to fail." }) : Effect.succeed(service),
        ),
      ),
    ),
  )

export const WorkLedgerMemory: Layer.Layer<WorkLedger> = workLedgerMemory()
