import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { headerFilter, observationValue } from "../compare/observation.ts"
import { bodyValue } from "../formats/body.ts"
import { isAnswered } from "../model/answer.ts"
import { headerOf, type Observation, type Request } from "../model/exchange.ts"
import { type Failure, InvalidInput } from "../model/failure.ts"
import type { FixtureSet } from "../model/fixture-set.ts"
import { type Fixture, isTombstone } from "../model/fixture.ts"
import { suggest } from "../model/nearest.ts"
import type { RuleSpec } from "../model/rule.ts"
import { isUnverifiable } from "../model/unverifiable.ts"
import { carryInto } from "../replay/carry.ts"
import { fixturesOf } from "../replay/segments.ts"
import { lastName } from "../rules/compiled.ts"
import { Cursor } from "../rules/cursor.ts"
import { collectFields, reaches } from "../rules/reach.ts"
import { parseScope } from "../rules/scope.ts"
import { Evidence } from "../services/evidence.ts"
import { FixtureStore } from "../services/fixture-store.ts"
import { Workspace } from "../services/workspace.ts"
import { findAdapter, type Unit, unitsOf } from "../settings/unit.ts"
import { MOST_RUNS } from "./rule-impact.ts"

/** How many fixtures the suggestion for a mistyped field is drawn from. */
const SUGGESTED_FROM = 2000

/** Whether a request has a field that an `id` rule of that name would carry a value into. */
const takes = ({ body, ...head }: Request, name: string | undefined): boolean => {
  const parts = body.kind === "parts" ? body.parts : []
  let isTaken = parts.some(({ headers }) => headerOf(headers, "content-disposition")?.includes(`name="${name}"`))
  carryInto({ ...head, body: Buffer.from(body.kind === "text" ? body.text : "") }, (_, place) => {
    isTaken ||= place.in === "field" && place.name === name
    return undefined
  })
  return isTaken
}

/**
 * The units whose newest set has the rule's field. If none has, the field must at least stand in a stored answer, as
 * one that only the candidate sends does.
 */
export const whereSeen = (
  adapter: string,
  { field, kind, when }: RuleSpec,
): Effect.Effect<
  Array<{ readonly unit: Unit; readonly set: FixtureSet }>,
  Failure,
  Workspace | FixtureStore | Evidence
> =>
  Effect.gen(function* () {
    const settings = yield* findAdapter((yield* Workspace).settings, adapter)
    const cursor = Cursor.of([{ field }])
    const inScope = when === undefined ? () => true : parseScope(when)!
    const isCompared = headerFilter(settings.compareHeaders)
    const known = new Set<string>()
    let looked = 0
    const holds = ({ request, observed: recorded }: Fixture, observed: Observation): boolean => {
      if (!inScope(request.method, request.path, recorded.response.status)) return false
      const value = observationValue(observed, bodyValue(observed.response.headers, observed.response.body), isCompared)
      if (looked++ < SUGGESTED_FROM) collectFields(value, known)
      return (
        reaches(value, cursor) || (kind === "id" && field.startsWith("request.") && takes(request, lastName(field)[0]))
      )
    }
    const some = <A, E, R>(stream: Stream.Stream<A, E, R>, test: (item: A) => boolean): Effect.Effect<boolean, E, R> =>
      Effect.map(Stream.runHead(Stream.filter(stream, test)), Option.isSome)

    const recorded = yield* Effect.forEach(unitsOf(adapter, settings), (unit) =>
      Effect.gen(function* () {
        const set = yield* (yield* FixtureStore).find(adapter, unit.name)
        return (yield* some(fixturesOf(set), (fixture) => holds(fixture, fixture.observed))) ? [{ unit, set }] : []
      }).pipe(Effect.catchIf(isUnverifiable, () => Effect.succeed([]))),
    )
    if (recorded.flat().length > 0) return recorded.flat()
    const stored = (yield* Evidence).runs(adapter).pipe(
      Stream.take(MOST_RUNS),
      Stream.flatMap(({ segments }) => segments),
    )
    const isAnswer = yield* some(stored, ({ segment, answers }) =>
      segment.entries.some(
        (entry, at) =>
          !isTombstone(entry) &&
          [answers.legacy?.[at], answers.candidate?.[at]].some(
            (answer) => answer && isAnswered(answer) && holds(entry, answer),
          ),
      ),
    )
    if (isAnswer) return []
    return yield* new InvalidInput({
      problem: `${field} is in no recording of ${adapter} and no stored answer${when === undefined ? "" : ` within ${when}`}, or is never compared.`,
      next:
        known.size === 0
          ? `Record traffic that has it with \`harness record ${adapter}\`.`
          : `${suggest(field, [...known])} For a field that only the candidate sends, run verify first.`,
    })
  })
