import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Observation, Request } from "../model/exchange.ts"
import type { Failure } from "../model/failure.ts"
import type { FixtureSet } from "../model/fixture-set.ts"
import type { Fixture, Mask } from "../model/fixture.ts"
import type { RawObservation, RawRequest, Sealed, Secrets } from "../model/raw.ts"
import type { FixtureStale, MaskingNotApproved, MaskKeyUnavailable } from "../model/unverifiable.ts"
import type { MaskingSettings } from "../settings/masking.ts"
import type { Unit } from "../settings/unit.ts"

/** Applied to every decoded text of an observation before it is masked. It makes a side's own origin neutral. */
export type Rewrite = (text: string) => string

export interface MaskedExchange {
  readonly content: Omit<Fixture, "id">
  /** Set when the masked fixture alone would not replay byte for byte. */
  readonly sealed?: Sealed
  /** The secrets in the response and effects. */
  readonly secrets: Secrets
}

/** One unit's masking, with its key loaded. These run per fixture, so they are plain functions. None throws. */
export interface Masking {
  readonly keyId: string
  readonly rulesHash: string
  /** Masks a step being recorded. A secret from a recent response is masked wherever a later request holds it. */
  readonly exchange: (
    className: string,
    request: RawRequest,
    observed: RawObservation,
    rewrite: Rewrite,
  ) => MaskedExchange
  /**
   * Masks a target's answer to `fixture` exactly as recording it would have. The values of `sent` are the secrets in
   * the request as it went out. Where the answer is the recording's own, the recording's objects come back.
   */
  readonly answer: (
    fixture: Fixture,
    observed: RawObservation,
    sent: Secrets,
    rewrite: Rewrite,
  ) => { readonly observed: Observation; readonly secrets: Secrets }
  /** The bytes of a masked request with its tokens left in, and whether a digest stands for any part of its body. */
  readonly encode: (request: Request) => { readonly request: RawRequest; readonly complete: boolean }
  /** The real answers to a fixture's outbound calls, for a fixture that has nothing in the vault. */
  readonly encodeAnswers: (fixture: Fixture) => Sealed["answers"]
  /** The token of a value as text, and then as a JSON number if it is an integer. */
  readonly tokensFor: (value: string) => ReadonlyArray<string>
  /** Masks free text, such as a log line or an error from a target. */
  readonly text: (text: string) => string
}

/** Checks content that should be masked already. Each finding names a place, never a value. */
export interface Scanner {
  readonly fixture: (fixture: Pick<Fixture, "request" | "observed">) => ReadonlyArray<Mask>
  /** `request` says what the answer is about, such as a customer. */
  readonly observation: (observed: Observation, request?: Request) => ReadonlyArray<Mask>
  /** By value alone. Each field is `line <n>`. */
  readonly text: (text: string) => ReadonlyArray<Mask>
}

/** How one value may stand in the sets that were masked with one key. */
export interface SubjectTokens {
  readonly keyId: string
  readonly tokens: ReadonlyArray<string>
}

export class Masker extends Context.Tag("parity-harness/Masker")<
  Masker,
  {
    /** Masking for a new recording, once each of `classes` has a sign-off for today's masking rules. */
    readonly forRecording: (
      unit: Unit,
      classes: ReadonlyArray<string>,
    ) => Effect.Effect<Masking, MaskingNotApproved | MaskKeyUnavailable | Failure>
    /** Masking that gives the same tokens as `set` holds. A set that was masked under other rules is stale. */
    readonly forReplay: (
      unit: Unit,
      set: FixtureSet,
    ) => Effect.Effect<Masking, MaskingNotApproved | MaskKeyUnavailable | FixtureStale | Failure>
    /** Masks free text that belongs to no unit, such as a lab's boot log. */
    readonly forText: Effect.Effect<(text: string) => string, MaskKeyUnavailable | Failure>
    /** Needs no key. `settings` are an adapter's own fields and exemptions. */
    readonly forScan: (settings?: MaskingSettings) => Effect.Effect<Scanner>
    /** The tokens of a value in its usual spellings. This never makes a key. */
    readonly tokensOf: (subject: string) => Effect.Effect<SubjectTokens, MaskKeyUnavailable | Failure>
  }
>() {}
