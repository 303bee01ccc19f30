import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import { Vault } from "../../kernel/services/vault.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { logAction } from "../fixtures/audit-event.ts"
import { type Destruction, destructionKey, PAST } from "../fixtures/destruction.ts"
import { closeDraft, draftKey, removeDraft } from "../fixtures/draft.ts"
import { documentOf, segmentKey, segmentsIn } from "../fixtures/layout.ts"
import { manifestKey } from "../fixtures/manifest.ts"
import { nowText } from "../fixtures/now.ts"
import { copyObjects } from "../objects/object-store.ts"
import { citationOf, type Holding, quarantineShelf, recordingOf } from "./inventory.ts"
import { dropLeftovers } from "./leftovers.ts"
import { measure } from "./measure.ts"

/** A frozen set keeps its manifest and gains a note, so that verify can say what became of it. */
const takeAway = (holding: Holding, action: Destruction["action"]): Effect.Effect<void, Failure, Workspace> =>
  Effect.gen(function* () {
    const { folder, shelf } = holding
    const { objects } = shelf
    if (!isDestroyed(holding)) yield* dropLeftovers
    if (shelf.name === "recordings" || shelf.name === "quarantine") return yield* removeDraft(objects, folder)
    const key = destructionKey(folder)
    const note = documentOf({ action, at: yield* nowText, author: yield* (yield* Workspace).author })
    const revision = yield* objects.revision(key)
    if (revision === undefined) yield* objects.put(key, note)
    else if (!isDestroyed(holding)) yield* objects.replace(key, note, revision)
    const indexes = yield* segmentsIn(objects, folder)
    yield* Effect.forEach(indexes, (index) => objects.remove(segmentKey(folder, index)), { concurrency: 8 })
    yield* objects.sweep(folder)
  })

export const isDestroyed = ({ state }: Holding): boolean => state === PAST.expire || state === PAST.purge

/** Destroys a holding's fixtures and vault pages, or finishes doing so. False if it was destroyed before. */
export const destroy = (
  holding: Holding,
  action: "expire" | "purge",
): Effect.Effect<boolean, Failure, Workspace | WorkLedger | Vault> =>
  Effect.gen(function* () {
    const isNew = !isDestroyed(holding)
    if (isNew) yield* logAction(action, citationOf(holding), (yield* measure(holding)).count)
    const recordingId = recordingOf(holding)
    if (holding.shelf.name === "recordings") yield* closeDraft(holding.shelf.objects, holding.folder)
    // Only the folder leads to the vault's pages, so they go first.
    if (recordingId !== undefined) yield* (yield* Vault).destroy(recordingId)
    yield* takeAway(holding, action)
    return isNew
  })

/** Moves a holding's fixtures to where nothing commits, shares or replays them, and gives that path. */
export const quarantine = (holding: Holding): Effect.Effect<string, Failure, Workspace | WorkLedger> =>
  Effect.gen(function* () {
    const { folder, shelf } = holding
    const { objects } = yield* quarantineShelf
    yield* logAction("quarantine", citationOf(holding), (yield* measure(holding)).count)
    const segments = (yield* segmentsIn(shelf.objects, folder)).map((index) => segmentKey(folder, index))
    yield* copyObjects(shelf.objects, objects, [draftKey(folder), manifestKey(folder), ...segments])
    yield* takeAway(holding, "quarantine")
    return objects.locate(folder)
  })
