import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { SegmentAnswers } from "../../kernel/model/answer.ts"
import type { Basis } from "../../kernel/model/basis.ts"
import { type Failure, messageOf } from "../../kernel/model/failure.ts"
import type { Segment } from "../../kernel/model/fixture-set.ts"
import { openSegment, unpackLines } from "../fixtures/segment.ts"
import { decodeAnswers } from "./answers.ts"
import { BundleDamaged, FILES, segmentFiles, segmentOf } from "./layout.ts"
import { readSealed, type Seal } from "./seal.ts"

export interface StoredSegment {
  readonly segment: Segment
  readonly answers: SegmentAnswers
}

const parsing = <A>(name: string, parse: () => Promise<A>): Effect.Effect<A, BundleDamaged> =>
  Effect.tryPromise({
    try: parse,
    catch: (cause) => new BundleDamaged({ problem: `${name} cannot be read: ${messageOf(cause)}.` }),
  })

export const readBasis = (seal: Seal): Effect.Effect<Basis, BundleDamaged | Failure> =>
  Effect.flatMap(readSealed(seal, FILES.basis), (bytes) =>
    parsing(FILES.basis, async () => {
      const { version: _, ...basis } = JSON.parse(bytes.toString()) as Basis & { readonly version: number }
      return basis
    }),
  )

const readSegment = (seal: Seal, basis: Basis, index: number): Effect.Effect<StoredSegment, BundleDamaged | Failure> =>
  Effect.gen(function* () {
    const names = segmentFiles(index)
    const ref = basis.set?.segments[index]
    const [packed, stored] = yield* Effect.all([readSealed(seal, names.recorded), readSealed(seal, names.answers)])
    const entries = ref && (yield* parsing(names.recorded, () => openSegment(packed, ref)))
    if (entries === undefined) {
      return yield* new BundleDamaged({ problem: `${names.recorded} is not a segment of the cited fixture set.` })
    }
    const answers = yield* parsing(names.answers, async () => decodeAnswers(entries, await unpackLines(stored)))
    return { segment: { index, entries, packed }, answers }
  })

/** The segments in order, each checked against the envelope and the set. The next one unpacks while one is judged. */
export const readSegments = (seal: Seal, basis: Basis): Stream.Stream<StoredSegment, BundleDamaged | Failure> => {
  const indexes = new Set([...seal.files.keys()].flatMap((name) => segmentOf(name) ?? []))
  return Stream.mapEffect(
    Stream.fromIterable([...indexes].sort((a, b) => a - b)),
    (index) => readSegment(seal, basis, index),
    {
      concurrency: 2,
    },
  )
}
