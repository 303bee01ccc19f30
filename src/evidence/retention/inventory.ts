import * as Effect from "effect/Effect"
import path from "node:path"
import type { Failure } from "../../kernel/model/failure.ts"
import type { FixtureSet } from "../../kernel/model/fixture-set.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { PAST, readDestruction } from "../fixtures/destruction.ts"
import { type Draft, draftKey, recordingIds } from "../fixtures/draft.ts"
import { folderOf, readDocument, RECORDING_ID, SET_ID, unitFolder, type UnitName } from "../fixtures/layout.ts"
import { manifestKey, readManifest } from "../fixtures/manifest.ts"
import { rankedSets } from "../fixtures/order.ts"
import { committedSets, shelvesOf } from "../fixtures/shelves.ts"
import { diskObjects } from "../objects/disk.ts"
import type { ObjectStore } from "../objects/object-store.ts"
import { sharedObjects } from "../objects/shared.ts"

export interface Shelf {
  readonly name: "committed" | "shared" | "recordings" | "quarantine" | "archive"
  readonly objects: ObjectStore
}

export type SetState = "frozen" | "incomplete" | "corrupt" | (typeof PAST)[keyof typeof PAST]

/** The folder of a set or a recording, on any shelf and in any state. */
export interface Holding extends UnitName {
  /** A set's id, or a recording's. */
  readonly id: string
  readonly shelf: Shelf
  readonly folder: string
  readonly state: SetState
  /** What it says of itself. Only `checked` vouches for that. */
  readonly about: Partial<FixtureSet>
  readonly checked: boolean
}

export const quarantineShelf: Effect.Effect<Shelf, Failure, Workspace> = Effect.gen(function* () {
  const local = yield* (yield* Workspace).local
  return { name: "quarantine", objects: diskObjects(path.join(local, "quarantine", "fixtures")) }
})

export const archivesFolder: Effect.Effect<string, Failure, Workspace> = Effect.gen(function* () {
  return path.join(yield* (yield* Workspace).local, "archives")
})

export const unitsOn = (objects: ObjectStore): Effect.Effect<Array<UnitName>, Failure> =>
  Effect.gen(function* () {
    const names: Array<UnitName> = []
    for (const adapter of (yield* objects.list("")).folders) {
      for (const unit of (yield* objects.list(adapter)).folders) names.push({ adapter, unit })
    }
    return names
  })

type Facts = Pick<Holding, "state" | "about" | "checked">

const factsOfRecording = (objects: ObjectStore, name: UnitName, id: string): Effect.Effect<Facts, Failure> =>
  Effect.map(readDocument<Draft>(objects, draftKey(folderOf(name, id))), (draft) =>
    typeof draft === "string"
      ? { state: "incomplete", about: { recordingId: id }, checked: false }
      : {
          state: "incomplete",
          about: { ...draft.origin, recordingId: id, recordedAt: draft.recordedAt },
          checked: true,
        },
  )

const factsOfSet = (objects: ObjectStore, name: UnitName, id: string): Effect.Effect<Facts, Failure> =>
  readManifest(objects, name, id).pipe(
    Effect.map((about): Facts => ({ state: "frozen", about, checked: true })),
    Effect.catchTag("FixtureCorrupt", () =>
      Effect.map(readDocument<FixtureSet>(objects, manifestKey(folderOf(name, id))), (about): Facts => ({
        state: "corrupt",
        about: typeof about === "string" ? {} : about,
        checked: false,
      })),
    ),
  )

const holdingAt = (shelf: Shelf, name: UnitName, id: string): Effect.Effect<Holding, Failure> =>
  Effect.gen(function* () {
    const folder = folderOf(name, id)
    const facts = yield* (RECORDING_ID.test(id) ? factsOfRecording : factsOfSet)(shelf.objects, name, id)
    const action = shelf.name === "quarantine" ? "quarantine" : (yield* readDestruction(shelf.objects, folder))?.action
    return { ...name, id, shelf, folder, ...facts, state: action === undefined ? facts.state : PAST[action] }
  })

/** Unit by unit, the newest set first. */
export const holdingsOn = (shelf: Shelf): Effect.Effect<Array<Holding>, Failure> =>
  Effect.gen(function* () {
    const { objects } = shelf
    const holdings: Array<Holding> = []
    for (const name of yield* unitsOn(objects)) {
      const ids = new Set([
        ...(yield* rankedSets(objects, name)).map(({ id }) => id),
        // A folder that another machine was killed while filling holds fixtures, though it never became a set.
        ...(yield* objects.list(unitFolder(name))).folders.filter((id) => SET_ID.test(id)),
        ...(yield* recordingIds(objects, name)),
      ])
      holdings.push(...(yield* Effect.forEach(ids, (id) => holdingAt(shelf, name, id), { concurrency: 8 })))
    }
    return holdings
  })

/** Everything that holds fixtures, or once did. With a shared store, that includes what is still under `fixtures/`. */
export const inventory: Effect.Effect<Array<Holding>, Failure, Workspace> = Effect.gen(function* () {
  const workspace = yield* Workspace
  const shared = sharedObjects(workspace.settings, "fixtures")
  const shelves: Array<Shelf> = [
    ...(shared === undefined ? [] : [{ name: "shared", objects: shared } as const]),
    { name: "committed", objects: committedSets(workspace) },
    { name: "recordings", objects: yield* shelvesOf(workspace).drafts },
    yield* quarantineShelf,
  ]
  return (yield* Effect.forEach(shelves, holdingsOn)).flat()
})

export const isRecording = ({ id }: Holding): boolean => RECORDING_ID.test(id)

export const labelOf = ({ shelf, folder }: Holding): string => shelf.objects.locate(folder)

/** How the work-ledger names it. A recording has no hash yet, and a corrupt set none to trust. */
export const citationOf = ({ adapter, unit, id, about, checked }: Holding): UnitName & { readonly hash: string } => ({
  adapter,
  unit,
  hash: (checked ? about.hash : undefined) ?? id,
})

/** Where its vault pages are, unless a damaged manifest has lost that. */
export const recordingOf = ({ about: { recordingId } }: Holding): string | undefined =>
  typeof recordingId === "string" && RECORDING_ID.test(recordingId) ? recordingId : undefined
