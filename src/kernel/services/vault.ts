import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Failure } from "../model/failure.ts"
import type { Sealed } from "../model/raw.ts"
import type { MaskKeyUnavailable } from "../model/unverifiable.ts"

/** The vault has one page for each segment of a recording. */
export interface VaultPage {
  readonly recordingId: string
  readonly segment: number
}

/** By fixture id. */
export type VaultEntries = ReadonlyMap<string, Sealed>

type VaultError = MaskKeyUnavailable | Failure

/** Keeps, encrypted, the real values that requests need. */
export class Vault extends Context.Tag("parity-harness/Vault")<
  Vault,
  {
    /** Durable when it returns. */
    readonly append: (page: VaultPage, entries: VaultEntries) => Effect.Effect<void, VaultError>
    /** Empty for a page that is not here. */
    readonly open: (page: VaultPage) => Effect.Effect<VaultEntries, VaultError>
    /** Every page that is here, whether or not its set is. It needs no key. */
    readonly pages: Effect.Effect<ReadonlyArray<VaultPage>, Failure>
    readonly erase: (page: VaultPage, fixtureIds: ReadonlySet<string>) => Effect.Effect<void, VaultError>
    readonly destroy: (recordingId: string) => Effect.Effect<void, Failure>
  }
>() {}
