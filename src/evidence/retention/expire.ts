import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { RetentionClass } from "../../kernel/model/fixture.ts"
import type { Vault } from "../../kernel/services/vault.ts"
import { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { describeBundle } from "../bundle/contents.ts"
import { eraseFromBundle } from "../bundle/erasure.ts"
import { type BundleRef, listBundles, publishedBundles } from "../bundle/shelf.ts"
import { dropLeftovers } from "./leftovers.ts"
import { logBundleAction } from "./bundle-event.ts"
import { takeCustody } from "./custody.ts"
import { destroy, isDestroyed } from "./destroy.ts"
import { citationOf, type Holding } from "./inventory.ts"
import { type Measure, measure } from "./measure.ts"
import { beingRecorded, damaged, type Omission, orOmit } from "./omission.ts"
import { expiryOf, type Windows, windowsOf } from "./windows.ts"

export interface Expired {
  readonly windows: Windows
  readonly sets: ReadonlyArray<Pick<Holding, "adapter" | "unit" | "id"> & Measure>
  /** Where each bundle that lost its fixtures is. */
  readonly bundles: ReadonlyArray<string>
  readonly skipped: ReadonlyArray<Omission>
}

type IsDue = (retention: RetentionClass, recordedAt: string) => boolean

/** A bundle goes by the set that it cites, whether or not that set is here. `kept` are the hashes of sets not yet due. */
const expireBundle = (
  ref: BundleRef,
  isDue: IsDue,
  kept: ReadonlySet<string>,
): Effect.Effect<boolean, Failure, Workspace | WorkLedger> =>
  Effect.gen(function* () {
    if (ref.kind === "published") {
      // Asking the work-ledger spares a download.
      const [row] = (yield* (yield* WorkLedger).verdicts({ verdictId: ref.verdictId })).items
      if (kept.has(row?.fixtureSetHash ?? "")) return false
    }
    const description = yield* describeBundle(ref)
    const set = description?.erased === false ? description.set : undefined
    if (set === undefined || !isDue(set.retention, set.recordedAt)) return false
    yield* logBundleAction("expire", ref, description, set.count)
    yield* dropLeftovers
    return yield* eraseFromBundle(ref, { fixtureIds: "all", reason: "its retention window ended" })
  })

/** Destroys each set that is past its class's window, with its vault pages and its copies in bundles. */
export const expireSets: Effect.Effect<Expired, Failure, Workspace | WorkLedger | Vault> = Effect.gen(function* () {
  const { settings } = yield* Workspace
  const windows = yield* windowsOf(settings)
  const sets: Array<Expired["sets"][number]> = []
  const bundles: Array<string> = []
  const skipped: Array<Omission> = []
  if (windows.PCI === undefined) return { windows, sets, bundles, skipped }

  const now = yield* Clock.currentTimeMillis
  const isDue: IsDue = (retention, recordedAt) => expiryOf(windows, retention, recordedAt) <= now
  const { holdings, busy } = yield* takeCustody
  const kept = new Set<string>()
  for (const holding of [...holdings, ...busy.filter(({ checked }) => checked)]) {
    const { adapter, unit, id, about, checked } = holding
    if (!checked) {
      if (!isDestroyed(holding)) skipped.push(damaged(holding, "its manifest is damaged, so its age is unknown"))
      continue
    }
    const measured = yield* measure(holding)
    if (!isDue(measured.retention, about.recordedAt!)) kept.add(citationOf(holding).hash)
    else if (busy.includes(holding)) skipped.push(beingRecorded(holding))
    else if ((yield* destroy(holding, "expire")) && !sets.some((set) => set.id === id)) {
      sets.push({ adapter, unit, id, ...measured })
    }
  }

  for (const ref of yield* listBundles) {
    if (yield* orOmit(ref.location, skipped)(expireBundle(ref, isDue, kept))) bundles.push(ref.location)
  }
  yield* publishedBundles(settings)?.sweep("") ?? Effect.void
  return { windows, sets, bundles, skipped }
}).pipe(Effect.scoped)
