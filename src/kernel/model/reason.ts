/** Every reason for UNVERIFIABLE, with what usually mends it. */
const REMEDIES = {
  LAB_BOOT_FAILED: "Start legacy, or mend its lab, then run the command again.",
  FIXTURE_STALE: "Record the unit again with `harness record`.",
  MBUS_TAP_UNAVAILABLE: "Bring the broker or database back, check the tap's settings, then run the command again.",
  NORMALIZATION_RULE_MISSING:
    "If the order or spelling does not count, add the rule. If it does, change the candidate.",
  SELF_CHECK_FAILED: "Run `harness selfcheck` for the rules that remove the noise, or record again if legacy changed.",
  SCOPE_DARK: "Record a `JOB /<name>` step for each job that the unit declares.",
  NO_FIXTURES: "Record the unit with `harness record`.",
  FIXTURE_CORRUPT: "Restore the set from version control, or record the unit again.",
  FIXTURE_ERASED: "Record the unit again with `harness record`.",
  CANDIDATE_UNREACHABLE:
    "Start the candidate, mend what kept it from answering, or raise its `timeoutMs`, then verify again.",
  UNPARSEABLE: "Make the body what its content type says, and keep it within the limits.",
  MUTATION_NOT_ENABLED: "Set `mutations: true` on the unit once both targets are safe to write to.",
  TARGET_NOT_ALLOWED: "Add the host to the adapter's `allowHosts` if requests may go there.",
  MASKING_NOT_APPROVED: "Have the class signed off with `harness mask approve`.",
  MASK_KEY_UNAVAILABLE: "Supply the key and the vault that the set was recorded with, or record the unit again.",
  ORACLE_UNAVAILABLE: "Give the oracle a feed and a source that it can read, then verify again.",
} as const

export type Reason = keyof typeof REMEDIES

export const REASONS = Object.keys(REMEDIES) as ReadonlyArray<Reason>

/** Why something could not be judged. */
export interface Obstacle {
  readonly reason: Reason
  readonly detail: string
  readonly remedy?: string
}

export const remedyOf = (obstacle: Obstacle): string => obstacle.remedy ?? REMEDIES[obstacle.reason]
