import * as Effect from "effect/Effect"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import type { Vault } from "../../kernel/services/vault.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { asSetId } from "../fixtures/reader.ts"
import { takeCustody } from "./custody.ts"
import { destroy } from "./destroy.ts"
import { beingRecorded } from "./omission.ts"

export interface Purged {
  readonly id: string
  readonly adapter: string
  readonly unit: string
  /** False if it had been purged, or had expired, before. */
  readonly destroyed: boolean
}

/** Destroys every copy of one set or incomplete recording, and its vault pages. Evidence bundles keep their own. */
export const purgeSet = (idOrHash: string): Effect.Effect<Purged, Failure, Workspace | WorkLedger | Vault> =>
  Effect.gen(function* () {
    const id = asSetId(idOrHash)
    const { holdings, busy } = yield* takeCustody
    const running = busy.find((holding) => holding.id === id)
    if (running !== undefined) {
      return yield* new InvalidInput({ problem: `${id} is being recorded.`, next: beingRecorded(running).next })
    }
    const copies = holdings.filter((holding) => holding.id === id)
    if (copies[0] === undefined) {
      // No nearest id is offered: typing the right one is the confirmation.
      return yield* new InvalidInput({
        problem: `There is no fixture set ${JSON.stringify(id)}, so nothing was purged.`,
        next: "`harness fixtures list` shows the ids.",
      })
    }
    const destroyed = yield* Effect.forEach(copies, (holding) => destroy(holding, "purge"))
    return { id, adapter: copies[0].adapter, unit: copies[0].unit, destroyed: destroyed.includes(true) }
  }).pipe(Effect.scoped)
