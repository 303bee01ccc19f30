import * as Data from "effect/Data"
import { messageOf } from "../../kernel/model/failure.ts"

export type RuleSide = "oldRules" | "newRules"

/** An option or an event is not what `runParity` takes. */
export class InvalidParityInput extends Data.TaggedError("InvalidParityInput")<{ readonly problem: string }> {
  override get message(): string {
    return this.problem
  }
}

export class DuplicateEventId extends Data.TaggedError("DuplicateEventId")<{
  readonly id: string
  readonly indexes: readonly [first: number, second: number]
}> {
  override get message(): string {
    return `corpus[${this.indexes[0]}] and corpus[${this.indexes[1]}] have the same id, ${JSON.stringify(this.id)}.`
  }
}

/** A side gave no decision. That is never taken for a rejection. */
export class SideFailed extends Data.TaggedError("SideFailed")<{
  readonly side: RuleSide
  readonly id: string
  readonly reason: "threw" | "malformed"
  readonly cause: unknown
}> {
  override get message(): string {
    const what = this.reason === "threw" ? "threw" : "gave a malformed result"
    return `${this.side} ${what} for event ${JSON.stringify(this.id)}: ${messageOf(this.cause)}`
  }
}
