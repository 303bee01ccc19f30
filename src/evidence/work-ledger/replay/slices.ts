import * as Stream from "effect/Stream"
import type { WorkLedgerUnavailable } from "../../../kernel/model/failure.ts"
import { type LogRange, type LogSlice, PAGE_LIMIT, type WorkLedger } from "../../../kernel/services/work-ledger.ts"

/** A range of any length, in order. The next slice is read while one is being used. */
export const slicesOf = (
  work: Pick<WorkLedger["Type"], "read">,
  range: LogRange,
): Stream.Stream<LogSlice, WorkLedgerUnavailable> =>
  Stream.iterate(range.after, (after) => after + PAGE_LIMIT).pipe(
    Stream.takeWhile((after) => after < range.through),
    Stream.mapEffect((after) => work.read({ after, through: Math.min(after + PAGE_LIMIT, range.through) }), {
      concurrency: 2,
    }),
  )
