import { type Bucket, BUCKETS, isFlip } from "../../kernel/judge/declared.ts"
import type { Hash } from "../../kernel/model/hash.ts"
import type { DecisionResult } from "./result.ts"

export interface EventDetail {
  readonly id: string
  readonly bucket: Bucket
  /** Whether it flipped inside the declared scope. */
  readonly declared: boolean
  readonly oldResult: DecisionResult
  readonly newResult: DecisionResult
  /** Over the effects' canonical JSON. A rejection hashes as `null`, so it never equals an empty list. */
  readonly oldEffectHash: Hash
  readonly newEffectHash: Hash
}

/** Frozen throughout, and in corpus order. */
export interface ParityReport {
  /** No event has different effects, every flip is declared, and the corpus is not empty. */
  readonly pass: boolean
  /** An empty corpus proves nothing, so it does not pass. */
  readonly empty: boolean
  readonly total: number
  /** The ids in each bucket. */
  readonly buckets: Readonly<Record<Bucket, ReadonlyArray<string>>>
  /** The ids that fail the run: different effects, or a flip outside the scope. */
  readonly failures: ReadonlyArray<string>
  readonly details: ReadonlyArray<EventDetail>
}

export const reportOf = (details: ReadonlyArray<EventDetail>): ParityReport => {
  const buckets = Object.fromEntries(BUCKETS.map((bucket) => [bucket, [] as Array<string>])) as Record<
    Bucket,
    Array<string>
  >
  const failures: Array<string> = []
  for (const { id, bucket, declared } of details) {
    buckets[bucket].push(id)
    if (bucket === "differentEffects" || (isFlip(bucket) && !declared)) failures.push(id)
  }
  Object.values(buckets).forEach(Object.freeze)
  return Object.freeze({
    pass: details.length > 0 && failures.length === 0,
    empty: details.length === 0,
    total: details.length,
    buckets: Object.freeze(buckets),
    failures: Object.freeze(failures),
    details: Object.freeze(details),
  })
}
