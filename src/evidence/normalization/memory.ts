import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { NormalizationLedger } from "../../kernel/services/normalization-ledger.ts"
import type { Entry } from "./entries.ts"
import { makeNormalizationLedger } from "./make.ts"

export const normalizationLedgerMemory = (): Layer.Layer<NormalizationLedger> => {
  const kept = new Map<string, ReadonlyArray<Entry>>()
  const turn = Effect.unsafeMakeSemaphore(1)
  return Layer.succeed(
    NormalizationLedger,
    makeNormalizationLedger({
      read: (adapter) => Effect.sync(() => kept.get(adapter) ?? []),
      write: (adapter, entries) => Effect.sync(() => void kept.set(adapter, entries)),
      exclusively: (_, change) => turn.withPermits(1)(change),
    }),
  )
}
