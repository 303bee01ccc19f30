import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { RetentionClass } from "../../kernel/model/fixture.ts"
import { byCodeUnit } from "../../kernel/model/text.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { unitFolder } from "../fixtures/layout.ts"
import { isDestroyed } from "./destroy.ts"
import { type Holding, inventory, isRecording, labelOf, type SetState } from "./inventory.ts"
import { measure } from "./measure.ts"
import { DAY_MS, expiryOf, windowsOf } from "./windows.ts"

export interface ListedSet {
  readonly adapter: string
  readonly unit: string
  readonly id: string
  readonly state: SetState
  /** The one that verify takes unless it is told another. */
  readonly newest: boolean
  readonly count: number
  readonly retention: RetentionClass
  readonly recordedAt: string | null
  /** When it passes the adapter's `staleAfterDays`. */
  readonly staleAt: string | null
  /** From when `harness fixtures expire` destroys it. */
  readonly expiresAt: string | null
  readonly hash: string | null
  readonly classes: Readonly<Record<string, number>> | null
  readonly labVersion: string | null
  readonly ruleSetVersion: number | null
  readonly location: string
}

/** Null for a time that never comes, or that no date can name. */
const instant = (milliseconds: number): string | null => new Date(milliseconds).toJSON()

/** Every set and incomplete recording, unit by unit. It reads manifests, and does not check segments against them. */
export const listSets: Effect.Effect<Array<ListedSet>, Failure, Workspace> = Effect.gen(function* () {
  const { settings } = yield* Workspace
  const windows = yield* windowsOf(settings)
  const all = yield* inventory
  const inUse = all.filter(({ shelf }) => shelf.name === (settings.store === undefined ? "committed" : "shared"))
  // A quarantined set is listed where it came from.
  const isCopy = ({ shelf, folder }: Holding): boolean =>
    shelf.name === "quarantine" &&
    all.some((other) => other.shelf !== shelf && other.folder === folder && other.state === "quarantined")
  const rows = yield* Effect.forEach(
    all.filter((holding) => !isCopy(holding)),
    (holding) =>
      Effect.map(measure(holding), ({ count, retention }): ListedSet => {
        const { adapter, unit, id, state } = holding
        const about = holding.checked ? holding.about : {}
        const { recordedAt = "" } = about
        const staleAfterDays = settings.adapters[adapter]?.staleAfterDays ?? Infinity
        return {
          adapter,
          unit,
          id,
          state,
          newest: holding === inUse.find((other) => unitFolder(other) === unitFolder(holding)),
          count,
          retention,
          recordedAt: about.recordedAt ?? null,
          staleAt: isRecording(holding) ? null : instant(Date.parse(recordedAt) + staleAfterDays * DAY_MS),
          expiresAt: isDestroyed(holding) ? null : instant(expiryOf(windows, retention, recordedAt)),
          hash: about.hash ?? null,
          classes: about.classes ?? null,
          labVersion: about.labVersion ?? null,
          ruleSetVersion: about.ruleSetVersion ?? null,
          location: labelOf(holding),
        }
      }),
  )
  return rows.sort((a, b) => byCodeUnit(unitFolder(a), unitFolder(b)))
})
