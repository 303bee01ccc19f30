import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import path from "node:path"
import { type CoverageGap, type OpenApiCoverage, openApiCoverage } from "../../adapters/openapi/coverage.ts"
import { newestSet } from "../../evidence/metrics/current.ts"
import type { Failure } from "../../kernel/model/failure.ts"
import { count, plural, visible } from "../../kernel/model/text.ts"
import { isUnverifiable } from "../../kernel/model/unverifiable.ts"
import { fixturesOf } from "../../kernel/replay/segments.ts"
import type { FixtureStore } from "../../kernel/services/fixture-store.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import type { Unit } from "../../kernel/settings/unit.ts"

/** What the newest sets of `units` leave out of an OpenAPI document. A damaged set counts as far as it can be read. */
export const documentCoverage = (
  document: string,
  units: ReadonlyArray<Unit>,
): Effect.Effect<OpenApiCoverage, Failure, Workspace | FixtureStore> => {
  const seen = Stream.flatMap(Stream.fromIterable(units), (unit) =>
    Stream.unwrap(Effect.map(newestSet(unit), (set) => (set === undefined ? Stream.empty : fixturesOf(set)))).pipe(
      Stream.map(({ request: { method, path }, observed }) => ({ method, path, status: observed.response.status })),
      Stream.catchAll((error) =>
        isUnverifiable(error) ? Stream.execute(Effect.log(error.detail)) : Stream.fail(error),
      ),
    ),
  )
  return Effect.flatMap(Workspace, ({ root }) => openApiCoverage(path.resolve(root, document), seen))
}

const gapLine = ({ operation, statuses, exercised }: CoverageGap): string => {
  const listed = statuses.join(", ")
  return visible(`  ${operation}: ${exercised ? `no fixture with ${listed}` : `no fixture${listed && ` (${listed})`}`}`)
}

export const coverageLines = ({ operations, covered, gaps }: OpenApiCoverage): Array<string> => [
  `OpenAPI: a fixture for every documented status in ${count(covered)} of ${plural(operations, "operation")}.`,
  ...gaps.map(gapLine),
]
