import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type Failure, InvalidInput } from "../../../kernel/model/failure.ts"
import type { Address } from "../address.ts"
import { openStore } from "../sql/open.ts"
import { Digests } from "./digests.ts"
import type { Trailer } from "./format.ts"
import { type Figures, makeMeter } from "./meter.ts"
import { type Lines, Mismatch, type Piece, piecesOf } from "./pieces.ts"
import { Target } from "./target.ts"

export interface ReplayOptions {
  readonly fixtures: readonly [string, ...Array<string>]
  /** The lines of all the fixtures, in order. It may throw InvalidInput. */
  readonly lines: AsyncIterable<Lines>
  readonly address: Address
  /** The export's own when left out. */
  readonly tenant?: string
  /** How many batches may wait to be written, and how many are read back at once. Commits keep the log's order. */
  readonly maxParallel: number
  /** Batches are sized to commit well within it. */
  readonly maxP95Ms: number
}

export interface Replayed {
  readonly tenant: string
  readonly figures: Figures
  /** Of the last export that held; none after a mismatch. */
  readonly trailer?: Trailer
  readonly mismatch?: Mismatch
}

const known = (error: unknown): Mismatch | InvalidInput => {
  if (error instanceof Mismatch || error instanceof InvalidInput) return error
  throw error
}

/** Checking, writing and reading back run side by side. Nothing is opened before the first export's header is read. */
export const replay = (options: ReplayOptions): Effect.Effect<Replayed, Failure> =>
  Effect.gen(function* () {
    const { maxParallel } = options
    const meter = yield* makeMeter(options.maxP95Ms)
    const pieces = piecesOf(options.lines, options.fixtures[0], meter.batchSize, (entries) => target.prepare(entries))
    // The first piece is a header, and only a later one can be a mismatch.
    const first = yield* Effect.tryPromise({ try: () => pieces.next(), catch: (error) => known(error) as InvalidInput })
    const exported = (first.value as Extract<Piece, { kind: "header" }>).tenant
    const tenant = options.tenant ?? exported
    const store = yield* openStore(options.address, tenant)
    const target: Target = new Target(store, yield* store.tree, meter)

    const written = Stream.fromAsyncIterable(pieces, known).pipe(
      Stream.buffer({ capacity: maxParallel }),
      Stream.mapEffect((piece) =>
        Effect.gen(function* () {
          if (piece.kind === "header" && options.tenant === undefined && piece.tenant !== exported) {
            return yield* new InvalidInput({
              problem: "The exports are of several tenants.",
              next: "Replay one at a time.",
            })
          }
          if (piece.kind !== "entries") return { piece, slice: undefined }
          const slice = yield* target.settle(piece.entries, piece.prepared)
          if (slice === undefined) meter.lagged(performance.now() - piece.checkedAt)
          return { piece, slice }
        }),
      ),
    )
    const readBack = Stream.mapEffect(
      written,
      ({ piece, slice }) =>
        piece.kind === "entries" && slice === undefined
          ? Effect.map(target.readBack(piece.entries), (read) => ({ piece, slice: read }))
          : Effect.succeed({ piece, slice }),
      { concurrency: maxParallel },
    )

    let digests = new Digests()
    let trailer: Trailer | undefined
    const ending = yield* Stream.runForEach(readBack, ({ piece, slice }) => {
      if (piece.kind === "trailer") return target.conclude(digests, (trailer = piece.trailer), piece.place)
      if (slice === undefined) digests = new Digests()
      else digests.add(slice)
      return Effect.sync(() => meter.checked(slice?.entries.length ?? 0))
    }).pipe(
      Effect.map(() => ({ trailer })),
      Effect.catchTag("Mismatch", (mismatch) => Effect.succeed({ mismatch })),
    )
    return { tenant, figures: meter.figures(), ...ending }
  }).pipe(Effect.scoped)
