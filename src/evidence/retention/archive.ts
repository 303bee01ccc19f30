import * as Effect from "effect/Effect"
import path from "node:path"
import type { Failure } from "../../kernel/model/failure.ts"
import type { FixtureSet } from "../../kernel/model/fixture-set.ts"
import { storage } from "../../kernel/model/storage.ts"
import { FixtureCorrupt, type FixtureErased, NoFixtures } from "../../kernel/model/unverifiable.ts"
import { HARNESS_VERSION } from "../../kernel/model/version.ts"
import type { VerdictRow } from "../../kernel/model/work-event.ts"
import { PAGE_LIMIT, WorkLedger } from "../../kernel/services/work-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { packFolder } from "../bundle/archive.ts"
import { ARCHIVE_SUFFIX, FILES } from "../bundle/layout.ts"
import { sealArchive } from "../bundle/seal.ts"
import { keptSelfChecks } from "../bundle/self-checks.ts"
import { stagingFolder } from "../bundle/staging.ts"
import { logAction } from "../fixtures/audit-event.ts"
import { destructionKey } from "../fixtures/destruction.ts"
import { documentOf, segmentKey, unitFolder } from "../fixtures/layout.ts"
import { manifestKey } from "../fixtures/manifest.ts"
import { nowText } from "../fixtures/now.ts"
import { GIT_FILES } from "../fixtures/publish.ts"
import { readSegment } from "../fixtures/reader.ts"
import { committedSets } from "../fixtures/shelves.ts"
import { diskObjects } from "../objects/disk.ts"
import { copyObjects, type ObjectStore } from "../objects/object-store.ts"
import { takeCustody } from "./custody.ts"
import { archivesFolder, type Holding, isRecording } from "./inventory.ts"
import { recordKeys } from "./own-files.ts"

export interface Archived {
  readonly adapter: string
  readonly archive: string
  readonly sets: ReadonlyArray<Pick<Holding, "unit" | "id" | "state">>
  readonly verdicts: number
}

type ArchiveError = NoFixtures | FixtureCorrupt | FixtureErased | Failure

/** Signing a set vouches for it, so each segment is checked on the way. A destroyed set leaves its manifest and note. */
const copySet = (holding: Holding, to: ObjectStore): Effect.Effect<void, ArchiveError, Workspace | WorkLedger> =>
  Effect.gen(function* () {
    const { folder, id, state } = holding
    const from = holding.shelf.objects
    if (state === "corrupt") {
      return yield* new FixtureCorrupt({
        detail: `The manifest of fixture set ${id} is missing or was changed.`,
        remedy: `Restore it from version control, or give it up with \`harness fixtures purge --confirm ${id}\`.`,
      })
    }
    const marks = (yield* from.list(unitFolder(holding))).objects.filter((name) => name.endsWith(`.${id}.frozen`))
    yield* copyObjects(from, to, [
      ...marks.map((name) => `${unitFolder(holding)}/${name}`),
      ...Object.keys(GIT_FILES).map((name) => `${folder}/${name}`),
      manifestKey(folder),
      destructionKey(folder),
    ])
    if (state !== "frozen") return
    const set = holding.about as FixtureSet
    if (set.retention === "PCI") yield* logAction("pci-read", set, set.count)
    for (const index of set.segments.keys()) {
      yield* to.put(segmentKey(folder, index), (yield* readSegment(from, set, index)).packed)
    }
    yield* logAction("archive", set, set.count)
  })

/** Oldest first. */
const verdictHistory = (adapter: string): Effect.Effect<Array<VerdictRow>, Failure, WorkLedger> =>
  Effect.gen(function* () {
    const rows: Array<VerdictRow> = []
    let after: string | undefined
    do {
      const page = yield* (yield* WorkLedger).verdicts({ adapter, after, limit: PAGE_LIMIT })
      rows.push(...page.items)
      after = page.next ?? undefined
    } while (after !== undefined)
    return rows.reverse()
  })

/** Packs all that is kept of an adapter as one signed file in the folder `out`. It changes and removes nothing. */
export const archiveAdapter = (
  adapter: string,
  labManifest: object,
  out?: string,
): Effect.Effect<Archived, ArchiveError, Workspace | WorkLedger> =>
  Effect.gen(function* () {
    const holdings = (yield* takeCustody).holdings.filter(
      (holding) => holding.adapter === adapter && holding.shelf.name !== "quarantine" && !isRecording(holding),
    )
    const sets = holdings.filter((holding, at) => holdings.findIndex(({ folder }) => folder === holding.folder) === at)
    if (sets.length === 0) return yield* new NoFixtures({ detail: `${adapter} has no fixture set to archive.` })

    const staging = yield* stagingFolder()
    const folder = path.join(staging, "archive")
    const fixtures = diskObjects(path.join(folder, "fixtures"))
    for (const set of sets) yield* copySet(set, fixtures)
    for (const store of [committedSets(yield* Workspace), yield* keptSelfChecks]) {
      yield* copyObjects(store, fixtures, yield* recordKeys(store, adapter))
    }
    const verdicts = yield* verdictHistory(adapter)
    yield* diskObjects(folder).put("verdicts.json", documentOf({ verdicts }))
    yield* diskObjects(folder).put(FILES.lab, documentOf(labManifest))

    const archivedAt = yield* nowText
    const listed = sets.map(({ unit, id, state }) => ({ unit, id, state }))
    const summary = { adapter, sets: listed, verdicts: verdicts.length }
    yield* sealArchive(folder, { ...summary, archivedAt, harnessVersion: HARNESS_VERSION })
    const name = `${adapter}-${archivedAt.replace(/[-:.]/g, "")}`
    const file = path.join(staging, name + ARCHIVE_SUFFIX)
    yield* storage(`pack ${file}`, () => packFolder(folder, name, file))
    const archives = diskObjects(out === undefined ? yield* archivesFolder : path.resolve(out))
    yield* archives.put(name + ARCHIVE_SUFFIX, { file })
    return { ...summary, archive: archives.locate(name + ARCHIVE_SUFFIX) }
  }).pipe(Effect.scoped)
