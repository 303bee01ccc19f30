import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { unescape } from "node:querystring"
import type { Failure } from "../../kernel/model/failure.ts"
import { byCodeUnit } from "../../kernel/model/text.ts"
import { openFile, unreadable } from "../traffic/file.ts"
import { memberOf, membersOf } from "../traffic/json.ts"
import { type Operation, readOpenApi } from "./document.ts"

/** What one fixture asked, and how it was answered. */
export interface Seen {
  readonly method: string
  readonly path: string
  readonly status: number
}

export interface CoverageGap {
  /** For example `GET /items/{id}`. The method is `*` for a path behind a remote or broken $ref. */
  readonly operation: string
  /** The documented statuses (`404`, `5XX`, `default`) that no fixture has. */
  readonly statuses: ReadonlyArray<string>
  /** Whether any fixture reaches the operation. */
  readonly exercised: boolean
}

export interface OpenApiCoverage {
  readonly operations: number
  /** The operations that have a fixture for every documented status. */
  readonly covered: number
  /** In the document's order. */
  readonly gaps: ReadonlyArray<CoverageGap>
}

interface Route {
  readonly operation: Operation
  readonly segments: ReadonlyArray<string | RegExp>
  /** Sorts a literal segment before one with a parameter in it, and that before a bare parameter. */
  readonly rank: string
}

const PARAMETER = /\{[^{}]*\}/

const routeOf = (operation: Operation, path: string): Route => {
  const parts = path.split("/").map((segment) => segment.split(PARAMETER).map((literal) => unescape(literal)))
  const pattern = (literals: ReadonlyArray<string>): RegExp =>
    new RegExp(`^${literals.map((literal) => literal.replace(/\W/g, "\\$&")).join("[^]+")}$`)
  return {
    operation,
    segments: parts.map((literals) => (literals.length === 1 ? literals[0]! : pattern(literals))),
    rank: parts.map((literals) => (literals.length === 1 ? 0 : literals.join("") === "" ? 2 : 1)).join(""),
  }
}

/** Finds a request's operation. Its path may hold a server's base or not, since a target's URL can hold that too. */
const router = (operations: ReadonlyArray<Operation>): ((seen: Seen) => Operation | undefined) => {
  const routes = operations.flatMap((operation) =>
    [...new Set([...operation.bases, ""])].map((base) => routeOf(operation, base + operation.template)),
  )
  const byShape = new Map<string, Array<Route>>()
  for (const route of routes.sort((a, b) => byCodeUnit(a.rank, b.rank))) {
    const shape = `${route.operation.method} ${route.segments.length}`
    byShape.set(shape, [...(byShape.get(shape) ?? []), route])
  }
  return ({ method, path }) => {
    const segments = path
      .split("?", 1)[0]!
      .split("/")
      .map((segment) => (segment.includes("%") ? unescape(segment) : segment))
    const fits = (wanted: string | RegExp, at: number): boolean =>
      typeof wanted === "string" ? wanted === segments[at] : wanted.test(segments[at]!)
    return byShape.get(`${method} ${segments.length}`)?.find((route) => route.segments.every(fits))?.operation
  }
}

const gapOf = ({ method, template, definition }: Operation, seen: ReadonlySet<number> = new Set()): CoverageGap => {
  const documented = membersOf(memberOf(definition, "responses"))
    .map(([key]) => key)
    .filter((key) => !key.startsWith("x-"))
  // A status counts towards the most exact entry only.
  const met = [...seen].map((status) =>
    [`${status}`, `${Math.floor(status / 100)}XX`, `${Math.floor(status / 100)}xx`, "default"].find((key) =>
      documented.includes(key),
    ),
  )
  return {
    operation: `${method} ${template}`,
    statuses: documented.filter((key) => !met.includes(key)),
    exercised: seen.size > 0,
  }
}

/** The operations and statuses of the OpenAPI document at `path` that no fixture covers. */
export const openApiCoverage = <E, R>(
  path: string,
  seen: Stream.Stream<Seen, E, R>,
): Effect.Effect<OpenApiCoverage, Failure | E, R> =>
  Effect.gen(function* () {
    const { operations, unread } = yield* Effect.tryPromise({
      try: async () => readOpenApi(await openFile(path)),
      catch: (cause) => unreadable(path, cause),
    })
    const find = router(operations)
    const statuses = new Map(operations.map((operation) => [operation, new Set<number>()]))
    yield* Stream.runForEachChunk(seen, (chunk) =>
      Effect.sync(() => {
        for (const fixture of chunk) statuses.get(find(fixture)!)?.add(fixture.status)
      }),
    )
    const all = [
      ...operations.map((operation) => gapOf(operation, statuses.get(operation))),
      ...unread.map((template) => ({ operation: `* ${template}`, statuses: [], exercised: false })),
    ]
    const gaps = all.filter((gap) => !gap.exercised || gap.statuses.length > 0)
    return { operations: all.length, covered: all.length - gaps.length, gaps }
  })
