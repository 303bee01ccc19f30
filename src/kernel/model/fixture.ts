import type { Observation, Request } from "./exchange.ts"
import { hexOf, sha256 } from "./hash.ts"

export type RetentionClass = "PII" | "PCI" | "non-sensitive"

/** One line of a fixture's mask manifest: where something was masked and why, never what. */
export interface Mask {
  readonly field: string
  readonly kind: string
  /** Masked on suspicion alone. */
  readonly doubtful?: true
}

/** One recorded step, masked. */
export interface Fixture {
  /** Derived from the rest, so equal content has one id. */
  readonly id: string
  readonly class: string
  readonly request: Request
  readonly observed: Observation
  readonly masks: ReadonlyArray<Mask>
  readonly retention: RetentionClass
}

/** What stands in a fixture's place after its erasure. */
export interface Tombstone {
  readonly id: string
  readonly erasedAt: string
}

export const isTombstone = (entry: Fixture | Tombstone): entry is Tombstone => "erasedAt" in entry

/** A fixture and its one line of JSON, so that nothing has to serialize it twice. */
export interface AddressedFixture {
  readonly fixture: Fixture
  readonly line: string
}

export const address = (content: Omit<Fixture, "id">): AddressedFixture => {
  const json = JSON.stringify(content)
  const id = `fx-${hexOf(sha256(json)).slice(0, 16)}`
  return { fixture: { id, ...content }, line: `{"id":"${id}",${json.slice(1)}` }
}
