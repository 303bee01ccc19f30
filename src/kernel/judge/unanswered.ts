import type { Unanswered } from "../model/answer.ts"
import type { Side } from "../model/exchange.ts"
import type { Obstacle, Reason } from "../model/reason.ts"

const REASONS: Readonly<Record<Exclude<Unanswered["failure"], "unreachable">, Reason>> = {
  "too-large": "UNPARSEABLE",
  "secret-missing": "MASK_KEY_UNAVAILABLE",
  "write-withheld": "MUTATION_NOT_ENABLED",
  erased: "FIXTURE_ERASED",
}

export const obstacleOfUnanswered = ({ failure, detail }: Unanswered, side: Side): Obstacle => ({
  reason:
    failure !== "unreachable" ? REASONS[failure] : side === "legacy" ? "LAB_BOOT_FAILED" : "CANDIDATE_UNREACHABLE",
  detail,
})

/** Whether the target was asked and failed, rather than never asked. */
export const isTargetFault = ({ failure }: Unanswered): boolean => failure === "unreachable" || failure === "too-large"

export const ERASED: Unanswered = { failure: "erased", detail: "A fixture of this set was erased." }
