import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { logAction } from "../fixtures/audit-event.ts"
import { segmentKey } from "../fixtures/layout.ts"
import { nowText } from "../fixtures/now.ts"
import { eraseFromSegment, wholeMembers } from "../fixtures/segment.ts"
import { citationOf, isRecording } from "./inventory.ts"
import type { HoldingHits } from "./search.ts"

/** False if another machine changed the segment meanwhile. */
const rewriteSegment = ({ holding, ids }: HoldingHits, index: number): Effect.Effect<boolean, Failure> =>
  Effect.gen(function* () {
    const { objects } = holding.shelf
    const key = segmentKey(holding.folder, index)
    const revision = yield* objects.revision(key)
    const stored = yield* objects.read(key)
    if (revision === undefined || stored === undefined) return true
    const whole = isRecording(holding) ? wholeMembers(stored) : stored
    const erasedAt = yield* nowText
    const { packed } = yield* Effect.promise(() => eraseFromSegment(whole, ({ id }) => ids.has(id), erasedAt))
    return packed === stored || (yield* objects.replace(key, packed, revision))
  })

/** Puts a tombstone in the place of each fixture that a search found. */
export const eraseFromHolding = (hits: HoldingHits): Effect.Effect<void, Failure, Workspace | WorkLedger> =>
  Effect.gen(function* () {
    const { holding, count, rewrite, tombstones } = hits
    if (count > 0) yield* logAction("erase", citationOf(holding), count)
    for (const index of rewrite) yield* Effect.repeat(rewriteSegment(hits, index), { until: (done) => done })
    if (tombstones.size > 0 || holding.shelf.name !== "shared") yield* holding.shelf.objects.sweep(holding.folder)
  })
