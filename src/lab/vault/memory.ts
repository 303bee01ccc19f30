import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { StorageFailed } from "../../kernel/model/failure.ts"
import type { Sealed } from "../../kernel/model/raw.ts"
import { MaskKeyUnavailable } from "../../kernel/model/unverifiable.ts"
import { Vault, type VaultPage } from "../../kernel/services/vault.ts"

export interface VaultMemory {
  /** Makes every use of a page fail, as a wrong key or a full disk would. */
  readonly fail?: "key" | "storage"
}

export const vaultMemory = ({ fail }: VaultMemory = {}): Layer.Layer<Vault> =>
  Layer.sync(Vault, () => {
    const recordings = new Map<string, Array<Map<string, Sealed>>>()
    const pageAt = (page: VaultPage): Effect.Effect<Map<string, Sealed>, MaskKeyUnavailable | StorageFailed> => {
      if (fail === "key") return new MaskKeyUnavailable({ detail: "The vault was sealed with another key." })
      if (fail === "storage") return new StorageFailed({ action: "use the vault", cause: "it was told to fail" })
      return Effect.sync(() => {
        if (!recordings.has(page.recordingId)) recordings.set(page.recordingId, [])
        return (recordings.get(page.recordingId)![page.segment] ??= new Map())
      })
    }
    return {
      append: (page, entries) =>
        Effect.map(pageAt(page), (kept) => entries.forEach((sealed, id) => kept.set(id, sealed))),
      open: (page) => Effect.map(pageAt(page), (kept) => new Map(kept)),
      pages: Effect.sync(() =>
        [...recordings].flatMap(([recordingId, pages]) =>
          pages.flatMap((kept, segment) => (kept.size === 0 ? [] : [{ recordingId, segment }])),
        ),
      ),
      erase: (page, ids) => Effect.map(pageAt(page), (kept) => ids.forEach((id) => kept.delete(id))),
      destroy: (recordingId) => Effect.sync(() => void recordings.delete(recordingId)),
    }
  })
