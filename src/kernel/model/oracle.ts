/** One oracle's check of a window of feed events against its independent source. */
export interface OracleFigures {
  readonly name: string
  readonly source: string
  /** The earliest and the latest event's time. Empty when no event was read. */
  readonly window: { readonly from: string; readonly to: string }
  readonly posted: number
  readonly noPostingExpected: number
  /** Events that the source contradicts, and rows of the source that no event accounts for. */
  readonly gaps: number
  readonly unverifiable: number
  /** The fraction of events that must be clean. */
  readonly threshold: number
}

export const NOTHING_READ: Omit<OracleFigures, "name"> = {
  source: "none",
  window: { from: "", to: "" },
  posted: 0,
  noPostingExpected: 0,
  gaps: 0,
  unverifiable: 0,
  threshold: 1,
}

export interface OracleReport extends OracleFigures {
  /** The first gaps, masked. `expected` is the source's value and `actual` the feed's, both JSON. */
  readonly examples: ReadonlyArray<{
    readonly eventId: string
    readonly field: string
    readonly expected: string
    readonly actual: string
  }>
  /** Why the first unverifiable event is so. */
  readonly whyUnverifiable?: string
  /** Set when the source or the feed could not be read. */
  readonly unavailable?: string
}

/** An event that needs no posting proves nothing about money, so it is not part of the sample. */
export const sampleOf = (report: OracleFigures): number => report.posted + report.gaps + report.unverifiable

/** One entry of the billing-event feed. Amounts are exact decimals, written out. */
export interface BillingEvent {
  readonly id: string
  readonly type: string
  /** What the type means for money. */
  readonly movement: "charge" | "refund" | "none" | "unknown"
  readonly occurredAt: string
  readonly orderId?: string
  readonly merchantId?: string
  /** The payment provider's id of the charge or refund. */
  readonly reference?: string
  readonly amount?: string
  readonly fee?: string
  readonly currency?: string
}

export interface Gap {
  readonly status: "gap"
  /** For a row that no event accounts for, the row's own key. */
  readonly eventId: string
  readonly field: string
  /** What the source holds, or null for nothing. */
  readonly expected: string | number | null
  /** What the feed holds, or null for nothing. */
  readonly actual: string | number | null
}

export type Outcome =
  | Gap
  | { readonly status: "posted" | "no-posting-expected"; readonly eventId: string }
  | { readonly status: "unverifiable"; readonly eventId: string; readonly why: string }

/** `money` follows the source's `minorUnits`, `percent` may end in %, and an `end`'s bare date takes in that day. */
export type FieldKind = "text" | "money" | "number" | "percent" | "currency" | "time" | "end"

/** The columns that an oracle reads. A `?` marks one that may be missing or empty. */
export type Fields = Readonly<Record<string, FieldKind | `${FieldKind}?`>>

/** Numbers are exact decimals, currencies upper case, and times ISO 8601 in UTC. */
export type Row<F extends Fields = Fields> = {
  readonly [Name in keyof F]: F[Name] extends FieldKind ? string : string | undefined
}

/** Checks a window of the feed against an independent source. An event that it says nothing of is never posted. */
export interface Oracle<F extends Fields = Fields> {
  /** What it reads from the configured `source`, or in words the source that it consults by itself. */
  readonly reads: F | string
  check(
    events: ReadonlyArray<BillingEvent>,
    rows: ReadonlyArray<Row<F>>,
  ): Iterable<Outcome> | Promise<Iterable<Outcome>>
}

/** Only adds types: `rows` gets the columns that `reads` names. */
export const defineOracle = <const F extends Fields>(oracle: Oracle<F>): Oracle<F> => oracle
