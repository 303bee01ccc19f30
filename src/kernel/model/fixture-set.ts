import type { Fixture, RetentionClass, Tombstone } from "./fixture.ts"

/** What is known of a set before its first fixture. */
export interface SetOrigin {
  readonly adapter: string
  readonly unit: string
  /** Names the traffic (`listen`, or a traffic file's hash), so that only the same recording continues a killed one. */
  readonly source: string
  readonly labVersion: string
  readonly ruleSetVersion: number
  readonly maskingRulesHash: string
  readonly maskKeyId: string
}

export interface SegmentRef {
  /** Of the packed bytes as they were frozen. */
  readonly hash: string
  /** Of the fixtures' ids in order. An id covers its fixture, so this still holds after an erasure. */
  readonly idsHash: string
  readonly count: number
}

/** A frozen recording. */
export interface FixtureSet extends SetOrigin {
  /** `fs-` and the start of `hash`. */
  readonly id: string
  /** Covers everything here, and through `segments` every fixture. */
  readonly hash: string
  /** Names the set's pages in the vault. */
  readonly recordingId: string
  readonly recordedAt: string
  readonly count: number
  /** How many steps write. A set with any replays in recorded order. */
  readonly writes: number
  /** How many fixtures hold a token or a keyed digest. With none, replay needs no particular masking key. */
  readonly masked: number
  /** Fixtures per class. */
  readonly classes: Readonly<Record<string, number>>
  /** The strictest class of any fixture. */
  readonly retention: RetentionClass
  readonly segments: ReadonlyArray<SegmentRef>
}

/** A batch of consecutive fixtures: the unit of reading, replay, resuming and sharding. */
export interface Segment {
  readonly index: number
  readonly entries: ReadonlyArray<Fixture | Tombstone>
  /** The stored bytes, for copying into a bundle. */
  readonly packed: Uint8Array
}
