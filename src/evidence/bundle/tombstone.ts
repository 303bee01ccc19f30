import { hexOf, sha256 } from "../../kernel/model/hash.ts"
import type { Opened } from "../signing/dsse.ts"
import type { PublicKey, SigningKey } from "../signing/key.ts"
import { attest, openAttestation } from "../signing/statement.ts"
import { BUNDLE_VERSION, FILES } from "./layout.ts"

// An erasure never rewrites a bundle's envelope. It removes whole files, and signs which, beside the envelope.

const KIND = "erasure"

export interface Erasure {
  readonly erasedAt: string
  readonly reason: string
  readonly removed: ReadonlyArray<string>
}

export const isTombstoneName = (name: string): boolean => /^erasure-[0-9a-f]{12}\.dsse\.json$/.test(name)

export const tombstoneName = (envelope: string): string => `erasure-${hexOf(sha256(envelope)).slice(0, 12)}.dsse.json`

export const signTombstone = (envelopeHash: string, erasure: Erasure, key: SigningKey): string =>
  attest(
    KIND,
    { subjects: new Map([[FILES.envelope, envelopeHash]]), predicate: { version: BUNDLE_VERSION, ...erasure } },
    key,
  )

/** A genuine tombstone that was copied from another bundle counts as altered. */
export const openTombstone = (
  tombstone: string,
  envelopeHash: string,
  trusted: ReadonlyArray<PublicKey>,
): Opened<Erasure> => {
  const opened = openAttestation(KIND, tombstone, trusted)
  if (opened.status === "altered") return opened
  return opened.content.subjects.get(FILES.envelope) === envelopeHash
    ? { ...opened, content: opened.content.predicate as Erasure }
    : { status: "altered", problem: "it belongs to another bundle" }
}
