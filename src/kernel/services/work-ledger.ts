import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { WorkLedgerUnavailable } from "../model/failure.ts"
import type { Promotion, PromotionRequest, Refusal } from "../model/promotion.ts"
import type { Question, Queue } from "../model/question.ts"
import type { VerdictRow, WorkEvent } from "../model/work-event.ts"
import type { WorkOverview } from "../model/work-overview.ts"

type Answer<A> = Effect.Effect<A, WorkLedgerUnavailable>

export class WorkLedger extends Context.Tag("parity-harness/WorkLedger")<
  WorkLedger,
  {
    /** Durable when it returns. Gives the triage questions that a verdict opened or repeats. */
    readonly append: (event: WorkEvent) => Answer<Receipt>
    /** Puts the request to the gate, and logs either outcome. */
    readonly promote: (request: PromotionRequest) => Answer<Promotion | Refusal>
    /** Newest first. */
    readonly verdicts: (query: VerdictQuery) => Answer<Page<VerdictRow>>
    /** Oldest first. */
    readonly questions: (query: QuestionQuery) => Answer<Page<Question>>
    /** The window starts at `since`, an ISO instant. */
    readonly overview: (since: string) => Answer<WorkOverview>
    readonly head: Answer<LogHead>
    /** The log's positions `after + 1` to `through`. Below the head, a range never changes. */
    readonly read: (range: LogRange) => Answer<LogSlice>
  }
>() {}

export interface Receipt {
  readonly questions: ReadonlyArray<{ readonly id: string; readonly field: string; readonly duplicate: boolean }>
}

/** The most items in a page, and the most positions in a range. */
export const PAGE_LIMIT = 1000

export interface Page<A> {
  readonly items: ReadonlyArray<A>
  /** The `after` of the next page; null on the last. */
  readonly next: string | null
}

export interface Paging {
  readonly after?: string
  /** 100 when left out. */
  readonly limit?: number
}

export interface VerdictQuery extends Paging {
  readonly adapter?: string
  readonly unit?: string
  readonly verdictId?: string
}

export interface QuestionQuery extends Paging {
  readonly id?: string
  readonly adapter?: string
  readonly queue?: Queue
  /** `undelivered` are the open ones that no webhook has taken. */
  readonly only?: "open" | "undelivered"
}

export interface LogHead {
  readonly tenant: string
  readonly size: number
  readonly merkleRoot: string
}

export interface LogRange {
  readonly after: number
  readonly through: number
}

export interface LogSlice {
  /** `body` is the canonical JSON that `hash` covers. */
  readonly entries: ReadonlyArray<{ readonly hash: string; readonly body: string }>
  /** By table, the rows that those entries were projected to: one a line, with tabs between values. */
  readonly projection: Readonly<Record<string, string>>
}
