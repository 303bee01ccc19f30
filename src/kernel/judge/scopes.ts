import { routeOf, withoutQuery } from "../rules/scope.ts"
import { hidesValues, type Kind } from "./propose.ts"

const MOST_SCOPES = 8

/** Where a field stands, noisy or not. */
export interface Surroundings {
  /** The routes of the set that have it, and how many fixtures each has. */
  readonly routes: ReadonlyMap<string, number>
  /** Whether the adapter has other units, to which a rule would apply unseen. */
  readonly hasOtherUnits: boolean
}

/** A `--when`, or none, and the noisy fixtures in it. */
type Scoped = readonly [when: string | undefined, fixtures: number]

const sum = (counts: Iterable<number>): number => [...counts].reduce((total, count) => total + count, 0)

/** The requests in which a field was noisy, and the narrowest scopes that hold them. */
export class Scopes {
  fixtures = 0
  private readonly routes = new Map<string, number>()
  /** The method and path, for as long as all have had the same. */
  private only: string | undefined

  add(method: string, path: string): void {
    const [route, own] = [routeOf(method, path), `${method} ${withoutQuery(path)}`]
    this.only = this.fixtures++ === 0 || this.only === own ? own : undefined
    if (this.routes.size <= MOST_SCOPES) this.routes.set(route, (this.routes.get(route) ?? 0) + 1)
  }

  /** `isOfRoute` is set for a field that is a different thing on each route. */
  list(kind: Kind | undefined, isOfRoute: boolean, { routes, hasOtherUnits }: Surroundings): Array<Scoped> {
    const { fixtures, only } = this
    const quiet = sum([...routes].map(([route, count]) => (this.routes.has(route) ? 0 : count)))
    const around = sum(routes.values()) - quiet
    const isAlwaysSeen = kind?.kind === "timestamp" || kind?.kind === "id"
    // The last word of /stats/now is taken for an id, but /stats/total beside it is another thing.
    if (
      kind !== undefined &&
      kind.kind !== "id" &&
      around > fixtures &&
      /^\w+ [a-z/-]+$/i.test(only ?? "") &&
      !this.routes.has(only!)
    )
      return [[only, fixtures]]
    // Other kinds of noise can be absent from a route by chance.
    const chance = isAlwaysSeen ? 0 : (1 - Math.min(1, fixtures / around)) ** quiet
    const isNarrowed =
      (quiet > 0 && chance < 0.25) || (hasOtherUnits && (hidesValues(kind) || kind?.kind === "unordered"))
    const isScoped = isOfRoute || (kind !== undefined && isNarrowed && this.routes.size <= MOST_SCOPES)
    return isScoped ? [...this.routes] : [[undefined, fixtures]]
  }
}
