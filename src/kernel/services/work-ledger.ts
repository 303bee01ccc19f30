import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { WorkLedgerUnavailable } from "../model/failure.ts"
import type { WorkEvent } from "../model/work-event.ts"

export class WorkLedger extends Context.Tag("parity-harness/WorkLedger")<
  WorkLedger,
  {
    /** Durable when it returns. Gives the triage questions that a verdict opened or repeats. */
    readonly append: (event: WorkEvent) => Effect.Effect<Receipt, WorkLedgerUnavailable>
  }
>() {}

export interface Receipt {
  readonly questions: ReadonlyArray<{ readonly id: string; readonly field: string; readonly duplicate: boolean }>
}
