import * as Data from "effect/Data"
import type { Obstacle, Reason } from "./reason.ts"

/** `detail` names the cause and holds no raw data. `remedy` replaces the reason's usual advice. */
interface Cause {
  readonly detail: string
  readonly remedy?: string
}

export class LabBootFailed extends Data.TaggedError("LabBootFailed")<Cause> {}
export class FixtureStale extends Data.TaggedError("FixtureStale")<Cause> {}
export class TapUnavailable extends Data.TaggedError("TapUnavailable")<Cause> {}
export class RuleMissing extends Data.TaggedError("RuleMissing")<Cause> {}
export class SelfCheckFailed extends Data.TaggedError("SelfCheckFailed")<Cause> {}
export class ScopeDark extends Data.TaggedError("ScopeDark")<Cause> {}
export class NoFixtures extends Data.TaggedError("NoFixtures")<Cause> {}
export class FixtureCorrupt extends Data.TaggedError("FixtureCorrupt")<Cause> {}
export class FixtureErased extends Data.TaggedError("FixtureErased")<Cause> {}
export class CandidateUnreachable extends Data.TaggedError("CandidateUnreachable")<Cause> {}
export class Unparseable extends Data.TaggedError("Unparseable")<Cause> {}
export class MutationNotEnabled extends Data.TaggedError("MutationNotEnabled")<Cause> {}
export class TargetNotAllowed extends Data.TaggedError("TargetNotAllowed")<Cause> {}
export class MaskingNotApproved extends Data.TaggedError("MaskingNotApproved")<Cause> {}
export class MaskKeyUnavailable extends Data.TaggedError("MaskKeyUnavailable")<Cause> {}
export class OracleUnavailable extends Data.TaggedError("OracleUnavailable")<Cause> {}

export type Unverifiable =
  | LabBootFailed
  | FixtureStale
  | TapUnavailable
  | RuleMissing
  | SelfCheckFailed
  | ScopeDark
  | NoFixtures
  | FixtureCorrupt
  | FixtureErased
  | CandidateUnreachable
  | Unparseable
  | MutationNotEnabled
  | TargetNotAllowed
  | MaskingNotApproved
  | MaskKeyUnavailable
  | OracleUnavailable

const REASON_OF: Readonly<Record<Unverifiable["_tag"], Reason>> = {
  LabBootFailed: "LAB_BOOT_FAILED",
  FixtureStale: "FIXTURE_STALE",
  TapUnavailable: "MBUS_TAP_UNAVAILABLE",
  RuleMissing: "NORMALIZATION_RULE_MISSING",
  SelfCheckFailed: "SELF_CHECK_FAILED",
  ScopeDark: "SCOPE_DARK",
  NoFixtures: "NO_FIXTURES",
  FixtureCorrupt: "FIXTURE_CORRUPT",
  FixtureErased: "FIXTURE_ERASED",
  CandidateUnreachable: "CANDIDATE_UNREACHABLE",
  Unparseable: "UNPARSEABLE",
  MutationNotEnabled: "MUTATION_NOT_ENABLED",
  TargetNotAllowed: "TARGET_NOT_ALLOWED",
  MaskingNotApproved: "MASKING_NOT_APPROVED",
  MaskKeyUnavailable: "MASK_KEY_UNAVAILABLE",
  OracleUnavailable: "ORACLE_UNAVAILABLE",
}

export const isUnverifiable = (error: unknown): error is Unverifiable =>
  typeof error === "object" && error !== null && "_tag" in error && Object.hasOwn(REASON_OF, String(error._tag))

export const obstacleOf = ({ _tag, detail, remedy }: Unverifiable): Obstacle => ({
  reason: REASON_OF[_tag],
  detail,
  ...(remedy === undefined ? {} : { remedy }),
})

/** The error for a side that does not start or does not answer. */
export const targetDown = (side: "legacy" | "candidate", cause: Cause): LabBootFailed | CandidateUnreachable =>
  side === "legacy" ? new LabBootFailed(cause) : new CandidateUnreachable(cause)
