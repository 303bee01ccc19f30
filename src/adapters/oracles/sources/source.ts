import * as Effect from "effect/Effect"
import path from "node:path"
import { type Failure, messageOf } from "../../../kernel/model/failure.ts"
import type { Fields, Row } from "../../../kernel/model/oracle.ts"
import { OracleUnavailable } from "../../../kernel/model/unverifiable.ts"
import type { OracleTargets } from "../../../kernel/services/oracles.ts"
import { Replayer } from "../../../kernel/services/replayer.ts"
import { Workspace } from "../../../kernel/services/workspace.ts"
import type { Source } from "../../../kernel/settings/oracles.ts"
import { readCsv } from "./csv.ts"
import { readPages } from "./pages.ts"
import {
  cellsOf,
  type Column,
  columnsOf,
  filtered,
  filtersOf,
  type Records,
  tooManyRows,
  unreadable,
} from "./records.ts"
import { decodeRows } from "./rows.ts"

export const nameOf = (source: Source): string =>
  source.name ??
  source.csv ??
  (source.path === undefined ? "a function" : `${source.side} ${source.path.split("?")[0]}`)

const readOwn = async (source: Source, columns: ReadonlyArray<Column>, signal: AbortSignal): Promise<Records> => {
  const cells: Array<Array<string>> = []
  try {
    for await (const record of await source.read!()) {
      signal.throwIfAborted()
      if (cells.push(cellsOf(record, columns)) > source.maxRows) throw tooManyRows(source)
    }
  } catch (cause) {
    throw cause instanceof OracleUnavailable ? cause : unreadable(messageOf(cause))
  }
  return { cells, placeOf: (index) => `record ${index + 1}` }
}

export const readSource = (
  source: Source,
  fields: Fields,
  targets: OracleTargets,
): Effect.Effect<Array<Row>, OracleUnavailable | Failure, Workspace | Replayer> =>
  Effect.gen(function* () {
    const decoded = (
      read: (columns: ReadonlyArray<Column>, signal: AbortSignal) => Promise<Records>,
    ): Effect.Effect<Array<Row>, OracleUnavailable> =>
      Effect.tryPromise(async (signal) => {
        const columns = columnsOf(source, fields)
        const records = await read([...columns, ...filtersOf(source)], signal)
        return decodeRows(filtered(records, source), source, fields, columns)
      }).pipe(Effect.catchAll(({ error }) => (error instanceof OracleUnavailable ? error : Effect.die(error))))

    if (source.csv !== undefined) {
      const file = path.resolve((yield* Workspace).root, source.csv)
      return yield* decoded((columns) => readCsv(file, source, columns))
    }
    if (source.side === undefined) return yield* decoded((columns, signal) => readOwn(source, columns, signal))
    const target = targets[source.side]
    if (target === undefined) return yield* unreadable("legacy is retired. Give the oracle another source")
    const send = yield* (yield* Replayer).connect(target)
    return yield* decoded((columns, signal) => readPages(send, source, columns, signal))
  }).pipe(
    Effect.scoped,
    Effect.catchTag("OracleUnavailable", "LabBootFailed", "CandidateUnreachable", ({ detail }) =>
      unreadable(`${nameOf(source)}: ${detail}`),
    ),
  )
