/** One oracle's check of a window of feed events against its independent source. */
export interface OracleReport {
  readonly name: string
  readonly source: string
  readonly window: { readonly from: string; readonly to: string }
  readonly posted: number
  readonly noPostingExpected: number
  readonly gaps: number
  readonly unverifiable: number
  /** The fraction of events that must be clean. */
  readonly threshold: number
  /** The first gaps, masked. `expected` and `actual` are JSON. */
  readonly examples: ReadonlyArray<{
    readonly eventId: string
    readonly field: string
    readonly expected: string
    readonly actual: string
  }>
  /** Set when the source or the feed could not be read. */
  readonly unavailable?: string
}
