import { describe, type Difference } from "../compare/difference.ts"
import type { Request } from "../model/exchange.ts"
import type { FieldDiff, NoisyField } from "../model/findings.ts"
import { byCodeUnit } from "../model/text.ts"
import { ruleProblem } from "../rules/check.ts"
import { formatField, generalField, type Path } from "../rules/field.ts"
import { routeOf } from "../rules/scope.ts"
import { Symptoms } from "./propose.ts"

const MOST_FIELDS = 500
const MOST_SCOPES = 8

interface Seen {
  /** Decision logic has no noise: whatever varies in it is a fault. */
  readonly isDecision: boolean
  readonly example: FieldDiff
  readonly symptoms: Symptoms
  /** Fixtures per route. */
  readonly routes: Map<string, number>
  fixtures: number
}

/** One wildcard for every index, but for a line of text, which is a field of its own. */
const ruleField = ({ path, recorded, live }: Difference): string =>
  path.at(-2) === "lines" && (recorded ?? live)!.type === "string" && path.length === 4
    ? formatField(path)
    : generalField(path)

const startsWith = (path: Path, prefix: Path): boolean => prefix.every((step, at) => step === path[at])

/** Drops what only follows from another difference: a body under another status, the elements of a shifted array. */
const rootCauses = (differences: ReadonlyArray<Difference>): ReadonlyArray<Difference> => {
  if (formatField(differences[0]!.path) === "response.status") return differences.slice(0, 1)
  const resized = differences.find(({ path, recorded, live }) => typeof path.at(-1) === "number" && !(recorded && live))
  return differences.filter(
    (each) => each === resized || resized === undefined || !startsWith(each.path, resized.path.slice(0, -1)),
  )
}

/** Learns which fields differ, and which rule would cover each. */
export class Noise {
  private readonly fields = new Map<string, Seen>()

  add({ method, path }: Request, differences: ReadonlyArray<Difference>): void {
    const route = routeOf(method, path)
    const counted = new Set<Seen>()
    for (const difference of rootCauses(differences)) {
      // A whole body is a different thing on each route.
      const field = ruleField(difference)
      const key = /^response\.body(?:\.lines\[\d+\])?$/.test(field) ? `${field}\n${route}` : field
      if (!this.fields.has(key) && this.fields.size < MOST_FIELDS) {
        this.fields.set(key, {
          isDecision: method === "DECIDE",
          example: describe(difference),
          symptoms: new Symptoms(difference.path),
          routes: new Map(),
          fixtures: 0,
        })
      }
      const seen = this.fields.get(key)
      seen?.symptoms.add(difference)
      if (seen === undefined || counted.has(seen)) continue
      counted.add(seen)
      seen.fixtures++
      if (seen.routes.size <= MOST_SCOPES) seen.routes.set(route, (seen.routes.get(route) ?? 0) + 1)
    }
  }

  /** `routesOf` gives the routes that a field stands in at all: where it is steady in some, the rule leaves those out. */
  list(compared: number, routesOf: (field: string) => ReadonlySet<string>): Array<NoisyField> {
    return [...this.fields]
      .sort(([a], [b]) => byCodeUnit(a, b))
      .flatMap(([key, { isDecision, example, symptoms, routes, fixtures }]) => {
        const field = key.split("\n")[0]!
        const kind = isDecision ? undefined : symptoms.proposal()
        const noisy = (count: number, when?: string): NoisyField => {
          const proposal = kind && { field, ...kind, ...(when === undefined ? {} : { when }) }
          const isSound = proposal !== undefined && ruleProblem(proposal) === undefined
          return {
            field,
            route: when,
            fixtures: count,
            rate: count / compared,
            example,
            valuesHash: symptoms.valuesHash,
            ...(isSound ? { proposal } : {}),
          }
        }
        // Other kinds of noise can be absent from a route by chance.
        const isAlwaysSeen = kind?.kind === "timestamp" || kind?.kind === "id"
        const isSteadyElsewhere = isAlwaysSeen && [...routesOf(field)].some((route) => !routes.has(route))
        const isScoped = key !== field || (isSteadyElsewhere && routes.size <= MOST_SCOPES)
        return isScoped ? [...routes].map(([route, count]) => noisy(count, route)) : [noisy(fixtures)]
      })
  }
}
