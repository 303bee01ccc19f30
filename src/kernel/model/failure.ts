import * as Data from "effect/Data"

// Failures that leave no verdict: exit code 3.

/** Bad usage, configuration or input. `next` says what to do about it. */
export class InvalidInput extends Data.TaggedError("InvalidInput")<{
  readonly problem: string
  readonly next: string
}> {
  override get message(): string {
    return `${this.problem}\n${this.next}`
  }
}

/** A disk, an object store or another service of the harness's own refused. `action` reads after "Could not". */
export class StorageFailed extends Data.TaggedError("StorageFailed")<{
  readonly action: string
  readonly cause: unknown
}> {
  override get message(): string {
    return `Could not ${this.action}: ${messageOf(this.cause)}\nMend that, then run the command again.`
  }
}

export class WorkLedgerUnavailable extends Data.TaggedError("WorkLedgerUnavailable")<{ readonly detail: string }> {
  override get message(): string {
    return `The work-ledger is unavailable: ${this.detail}\nCheck \`workLedger\` in harness.config.ts, then run the command again.`
  }
}

export type Failure = InvalidInput | StorageFailed | WorkLedgerUnavailable

export const messageOf = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause))

/** The refusal for stored data that a later release wrote. */
export const newerFormat = (what: string, found: number, known: number): InvalidInput =>
  new InvalidInput({
    problem: `${what} has format version ${found}, and this release reads up to ${known}.`,
    next: "Upgrade parity-harness.",
  })
