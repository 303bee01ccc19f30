import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import path from "node:path"
import type { Failure } from "../../kernel/model/failure.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { recordingIds } from "../fixtures/draft.ts"
import { unitFolder } from "../fixtures/layout.ts"
import { settleRecordings } from "../fixtures/publish.ts"
import { shelvesOf } from "../fixtures/shelves.ts"
import { lock } from "../../kernel/model/lock.ts"
import { type Holding, inventory, unitsOn } from "./inventory.ts"

export interface Custody {
  /** No other command of this workspace changes these until the scope closes. */
  readonly holdings: ReadonlyArray<Holding>
  /** What a `record` that is running now writes to. */
  readonly busy: ReadonlyArray<Holding>
}

/** Waits for any other command that changes or packs stored fixtures, then takes stock. */
export const takeCustody: Effect.Effect<Custody, Failure, Workspace | Scope.Scope> = Effect.gen(function* () {
  const workspace = yield* Workspace
  yield* lock(path.join(yield* workspace.local, "locks", "retention.lock"))
  const shelves = shelvesOf(workspace)
  const drafts = yield* shelves.drafts
  const claimed = new Set<string>()
  for (const name of yield* unitsOn(drafts)) {
    if ((yield* recordingIds(drafts, name)).length === 0 || !(yield* shelves.claim(name))) continue
    claimed.add(unitFolder(name))
    yield* settleRecordings(shelves.sets, drafts, name)
  }
  const all = yield* inventory
  const recorded = new Set(all.filter(({ shelf }) => shelf.name === "recordings").map(unitFolder))
  // The folder that a recording is being frozen into has no manifest yet.
  const isBusy = (holding: Holding): boolean =>
    recorded.has(unitFolder(holding)) &&
    !claimed.has(unitFolder(holding)) &&
    (holding.shelf.name === "recordings" || (holding.state === "corrupt" && holding.about.id === undefined))
  return { holdings: all.filter((holding) => !isBusy(holding)), busy: all.filter(isBusy) }
})
