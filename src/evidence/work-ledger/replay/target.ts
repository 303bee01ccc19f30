import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { WorkLedgerUnavailable } from "../../../kernel/model/failure.ts"
import { sha256 } from "../../../kernel/model/hash.ts"
import type { LogSlice } from "../../../kernel/services/work-ledger.ts"
import type { Sealed } from "../log/entry.ts"
import type { MerkleTree } from "../log/merkle.ts"
import type { Batch } from "../sql/database.ts"
import type { Store } from "../sql/store.ts"
import type { Digests } from "./digests.ts"
import type { Trailer } from "./format.ts"
import type { Meter } from "./meter.ts"
import { Mismatch, type Place, type Placed } from "./pieces.ts"
import { slicesOf } from "./slices.ts"

type Checked<A> = Effect.Effect<A, Mismatch | WorkLedgerUnavailable>

const mismatch = ({ file, line }: Place, problem: string): Mismatch => new Mismatch({ file, line, problem })

/** The work-ledger that an export is replayed into. */
export class Target {
  readonly #store: Store
  readonly #meter: Meter
  /** How many entries it held when last asked. */
  #size: number
  #analyzedAt: number
  /** The log as it will be once every prepared batch is written. */
  readonly #ahead: MerkleTree

  constructor(store: Store, stored: MerkleTree, meter: Meter) {
    this.#store = store
    this.#size = this.#analyzedAt = stored.size
    this.#ahead = stored
    this.#meter = meter
  }

  /** The batch of those entries that are new, made while earlier ones are being written. */
  prepare(entries: ReadonlyArray<Sealed>): Batch | undefined {
    const fresh = entries.filter(({ entry }) => entry.position > this.#ahead.size)
    return fresh.length === 0 ? undefined : this.#store.prepare(this.#ahead, fresh)
  }

  /** Reads the entries' positions, which have to hold those very entries. */
  readBack(entries: ReadonlyArray<Placed>): Checked<LogSlice> {
    const after = entries[0]!.position - 1
    return Effect.flatMap(this.#store.read({ after, through: after + entries.length }), (slice) => {
      const other = entries.find(
        ({ body, hash }, at) => slice.entries[at]?.body !== body || slice.entries[at].hash !== hash,
      )
      return other === undefined
        ? Effect.succeed(slice)
        : mismatch(other, `the work-ledger holds other history at position ${other.position}, which was left as it is`)
    })
  }

  /** Writes the entries that are not there yet, once those that are have been compared. Gives the slice if all were there. */
  settle(entries: ReadonlyArray<Placed>, prepared?: Batch): Checked<LogSlice | undefined> {
    return Effect.gen(this, function* () {
      const first = entries[0]!
      const held = Math.min(this.#size - first.position + 1, entries.length)
      if (held < 0) return yield* mismatch(first, "the work-ledger has lost events that it held before this one")
      if (held > 0) {
        const slice = yield* this.readBack(entries.slice(0, held))
        if (held === entries.length) return slice
        // Another replay may have written the rest by now, and a slice of the rest alone would not do.
        return yield* Effect.as(this.settle(entries.slice(held), prepared), undefined)
      }
      const batch =
        prepared?.after === this.#size
          ? prepared
          : this.#store.prepare(
              yield* this.#store.tree,
              entries.map(({ body, hash }) => ({ entry: JSON.parse(body), body, hash })),
            )
      const started = performance.now()
      const outcome = batch.after === this.#size ? yield* this.#store.extend(batch) : "moved"
      if (outcome === "written") {
        this.#meter.wrote(entries.length, performance.now() - started)
        this.#size += entries.length
        if (this.#size > 8 * this.#analyzedAt) {
          this.#analyzedAt = this.#size
          yield* this.#store.analyze
        }
      } else if (outcome === "moved") {
        this.#size = (yield* this.#store.head).size
        return yield* this.settle(entries)
      } else if (entries.length > 1) {
        // One at a time, to find the line.
        for (const one of entries) yield* this.settle([one])
      } else {
        const isPromotion = JSON.parse(first.body).event.type === "promotion"
        return yield* mismatch(
          first,
          isPromotion ? "the gate refuses its promotion" : "it repeats an earlier event's id",
        )
      }
      return undefined
    })
  }

  /** Holds what was read back against the trailer, and then against the stored root, which may cover later events too. */
  conclude(digests: Digests, trailer: Trailer, place: Place): Checked<void> {
    return Effect.gen(this, function* () {
      const { tree } = digests
      const found = { events: tree.size, merkleRoot: tree.root(), projectionHash: digests.projectionHash() }
      for (const key of ["events", "merkleRoot", "projectionHash"] as const) {
        if (found[key] !== trailer[key]) {
          return yield* mismatch(place, `its ${key} is ${trailer[key]}, and the replay gives ${found[key]}`)
        }
      }
      const head = yield* this.#store.head
      yield* Stream.runForEach(slicesOf(this.#store, { after: tree.size, through: head.size }), ({ entries }) =>
        Effect.sync(() => entries.forEach(({ body }) => tree.add(sha256(body)))),
      )
      if (tree.root() !== head.merkleRoot) {
        yield* mismatch(
          place,
          `the stored Merkle root is ${head.merkleRoot}, and the stored events give ${tree.root()}`,
        )
      }
    })
  }
}
