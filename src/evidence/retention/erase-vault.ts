import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { MaskKeyUnavailable } from "../../kernel/model/unverifiable.ts"
import { Vault, type VaultPage } from "../../kernel/services/vault.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { logAction, UNKNOWN_UNIT } from "../fixtures/audit-event.ts"
import { recordingOf } from "./inventory.ts"
import { type Omission, USE_ITS_KEY } from "./omission.ts"
import type { HoldingHits } from "./search.ts"
import { type Holds, inSealed } from "./subject.ts"

export interface VaultHits {
  /** The fixtures whose real requests hold the subject. */
  readonly ids: ReadonlySet<string>
  /** The pages that opened. */
  readonly pages: ReadonlyArray<VaultPage>
  readonly omissions: ReadonlyArray<Omission>
}

/** Searches every page but those of the `busy` recordings, even where the set is on another branch or long gone. */
export const searchVault = (holds: Holds, busy: ReadonlySet<string>): Effect.Effect<VaultHits, Failure, Vault> =>
  Effect.gen(function* () {
    const vault = yield* Vault
    const ids = new Set<string>()
    const pages: Array<VaultPage> = []
    const omissions = new Map<string, Omission>()
    for (const page of yield* vault.pages) {
      if (busy.has(page.recordingId)) continue
      const place = `the vault of ${page.recordingId}`
      yield* vault.open(page).pipe(
        Effect.map((entries) => {
          pages.push(page)
          for (const [id, sealed] of entries) if (inSealed(holds, sealed)) ids.add(id)
        }),
        Effect.catchTag("MaskKeyUnavailable", ({ detail }) =>
          Effect.sync(() => omissions.set(place, { place, problem: detail.replace(/\.$/, ""), next: USE_ITS_KEY })),
        ),
      )
    }
    return { ids, pages, omissions: [...omissions.values()] }
  })

/** Removes the entries of the `known` fixtures, and of those that were erased before. Gives how many. */
export const eraseFromVault = (
  pages: ReadonlyArray<VaultPage>,
  known: ReadonlySet<string>,
  found: ReadonlyArray<HoldingHits>,
): Effect.Effect<number, MaskKeyUnavailable | Failure, Vault | Workspace | WorkLedger> =>
  Effect.gen(function* () {
    const vault = yield* Vault
    let erased = 0
    for (const page of pages) {
      const sets = found.filter(({ holding }) => recordingOf(holding) === page.recordingId)
      if (known.size === 0 && sets.every(({ tombstones }) => tombstones.size === 0)) continue
      const isDoomed = (id: string): boolean => known.has(id) || sets.some(({ tombstones }) => tombstones.has(id))
      const doomed = new Set([...(yield* vault.open(page)).keys()].filter(isDoomed))
      if (doomed.size === 0) continue
      if (sets.every(({ count }) => count === 0)) {
        const { adapter, unit } = sets[0]?.holding ?? UNKNOWN_UNIT
        yield* logAction("erase", { adapter, unit, hash: page.recordingId }, doomed.size)
      }
      yield* vault.erase(page, doomed)
      erased += doomed.size
    }
    return erased
  })
