import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import { type Fixture, isTombstone } from "../../kernel/model/fixture.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { logAction } from "../fixtures/audit-event.ts"
import { segmentKey, segmentsIn } from "../fixtures/layout.ts"
import { type Entry, unpackSegment, wholeMembers } from "../fixtures/segment.ts"
import { citationOf, type Holding, isRecording } from "./inventory.ts"

/** A segment as it is stored, whether or not it matches its hash: a damaged set can hold personal data too. */
export interface StoredSegment {
  readonly index: number
  /** Undefined if the bytes are no segment. */
  readonly entries: ReadonlyArray<Entry> | undefined
  /** A killed recording left part of a batch after the entries. */
  readonly torn: boolean
}

export const fixturesOf = (entries: ReadonlyArray<Entry> = []): Array<Fixture> =>
  entries.filter((entry): entry is Fixture => !isTombstone(entry))

const isEntry = (entry: Partial<Fixture> | null): boolean =>
  typeof entry?.id === "string" && ("erasedAt" in entry || (!!entry.request && !!entry.observed?.response))

/** Calls `visit` with each segment of a holding in turn. */
export const eachSegment = <E, R>(
  holding: Holding,
  visit: (segment: StoredSegment) => Effect.Effect<unknown, E, R>,
): Effect.Effect<void, E | Failure, R> =>
  Effect.gen(function* () {
    const { objects } = holding.shelf
    const indexes = yield* segmentsIn(objects, holding.folder)
    for (const index of indexes) {
      const stored = yield* objects.read(segmentKey(holding.folder, index))
      if (stored === undefined) continue
      const packed = isRecording(holding) && index === indexes.at(-1) ? wholeMembers(stored) : stored
      const entries = yield* Effect.promise(() => unpackSegment(packed).catch(() => undefined))
      yield* visit({
        index,
        entries: entries?.every(isEntry) ? entries : undefined,
        torn: packed.length < stored.length,
      })
    }
  })

/** As `eachSegment`, for a reader that looks into the fixtures. Reading card data is logged. */
export const inspectSegments = <E, R>(
  holding: Holding,
  visit: (segment: StoredSegment) => Effect.Effect<unknown, E, R>,
): Effect.Effect<void, E | Failure, R | Workspace | WorkLedger> =>
  Effect.suspend(() => {
    let logged = false
    return eachSegment(holding, (segment) =>
      Effect.gen(function* () {
        if (!logged && fixturesOf(segment.entries).some(({ retention }) => retention === "PCI")) {
          logged = true
          yield* logAction("pci-read", citationOf(holding), countOf(holding))
        }
        yield* visit(segment)
      }),
    )
  })

export const countOf = ({ about, checked }: Holding): number => (checked ? about.count : undefined) ?? 0
