import type { Side } from "../../kernel/model/exchange.ts"
import type { Unverifiable } from "../../kernel/model/unverifiable.ts"

// All that passes through Temporal: names, hashes and ranges, never recorded data.

/** A replay job, by reference. A worker rebuilds it from its own workspace and the shared store. */
export interface JobRef {
  readonly runId: string
  readonly harnessVersion: string
  readonly adapter: string
  readonly unit: string
  readonly configHash: string
  readonly candidateHash: string
  readonly fixtureSetId: string
  readonly fixtureSetHash: string
  readonly ruleSetVersion: number
  readonly ruleSetHash: string
  readonly sides: ReadonlyArray<Side>
}

export interface Shard {
  readonly from: number
  readonly to: number
}

export interface Plan {
  readonly job: JobRef
  readonly shards: ReadonlyArray<Shard>
  /** False for a scenario that writes. */
  readonly mayRetry: boolean
  /** How long the workflow goes on without a signal. */
  readonly patienceMs: number
}

export interface ShardResult {
  readonly from: number
  /** The hash of each segment's answers, up to the obstacle if there was one. */
  readonly hashes: ReadonlyArray<string>
  /** How each of the worker's targets ran, for lab-manifest.json. */
  readonly lab: Partial<Record<Side, unknown>>
  readonly obstacle?: Pick<Unverifiable, "_tag" | "detail" | "remedy">
}

/** The signal by which a verify shows its workflow that it lives. */
export type StillWaiting = "stillWaiting"

export interface Activities {
  readonly replayShard: (job: JobRef, shard: Shard) => Promise<ShardResult>
}
