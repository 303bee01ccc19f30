import * as Effect from "effect/Effect"
import type { Failure } from "../../model/failure.ts"
import { address, type AddressedFixture } from "../../model/fixture.ts"
import type { Sealed } from "../../model/raw.ts"
import type { Unverifiable } from "../../model/unverifiable.ts"
import type { SetWriter } from "../../services/fixture-store.ts"
import type { MaskedExchange } from "../../services/masker.ts"
import type { Vault } from "../../services/vault.ts"

/** A kill loses at most this much of a recording. */
const FLUSH_EVERY = "100 millis"
const BATCH = { fixtures: 500, characters: 4_000_000 }
const MOST_BATCHES_WAITING = 8

interface Batch {
  readonly fixtures: Array<AddressedFixture>
  readonly sealed: Map<string, Sealed>
  characters: number
}

/** Takes masked steps one by one, and makes them durable in batches. */
export class Sink {
  count = 0
  private readonly batches: Array<Batch> = []
  private readonly waiting: Array<() => void> = []
  private readonly hasWork = Effect.unsafeMakeLatch()
  private readonly turn = Effect.unsafeMakeSemaphore(1)

  constructor(
    private readonly writer: SetWriter,
    private readonly vault: Vault["Type"],
  ) {}

  add({ content, sealed }: MaskedExchange): void {
    let batch = this.batches.at(-1)
    // By the whole count, so that segments, and with them a fleet's shards, come out even whenever a flush falls.
    if (batch === undefined || this.count % BATCH.fixtures === 0 || batch.characters >= BATCH.characters) {
      if (batch !== undefined) this.hasWork.unsafeOpen()
      this.batches.push((batch = { fixtures: [], sealed: new Map(), characters: 0 }))
    }
    const addressed = address(content)
    batch.fixtures.push(addressed)
    batch.characters += addressed.line.length + (sealed?.request.body.length ?? 0)
    if (sealed !== undefined) batch.sealed.set(addressed.fixture.id, sealed)
    this.count++
  }

  /** Undefined while there is room; otherwise settles once the disk has caught up. */
  room(): Promise<void> | undefined {
    return this.batches.length < MOST_BATCHES_WAITING ? undefined : new Promise((resolve) => this.waiting.push(resolve))
  }

  /** The vault goes first, so that no durable fixture lacks its real values. */
  private writeOldest(): Effect.Effect<void, Unverifiable | Failure> {
    const batch = this.batches.shift()!
    const page = { recordingId: this.writer.recordingId, segment: this.writer.segment() }
    return (batch.sealed.size === 0 ? Effect.void : this.vault.append(page, batch.sealed)).pipe(
      Effect.zipRight(this.writer.append(batch.fixtures)),
      // A later batch must never be written past a gap.
      Effect.tapError(() => Effect.sync(() => this.batches.unshift(batch))),
      Effect.map(() => this.waiting.splice(0).forEach((resume) => resume())),
    )
  }

  /** Writes what has been added so far. */
  readonly flush: Effect.Effect<void, Unverifiable | Failure> = this.turn.withPermits(1)(
    Effect.suspend(() =>
      Effect.replicateEffect(Effect.uninterruptible(Effect.suspend(() => this.writeOldest())), this.batches.length, {
        discard: true,
      }),
    ),
  )

  /** Writes as steps come in. It ends only by failing. */
  readonly pump: Effect.Effect<never, Unverifiable | Failure> = Effect.ignore(
    Effect.timeout(this.hasWork.await, FLUSH_EVERY),
  ).pipe(Effect.zipRight(this.hasWork.close), Effect.zipRight(this.flush), Effect.forever)
}
