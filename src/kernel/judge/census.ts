import type { Comparer, Reading } from "../compare/comparer.ts"
import type { Coverage } from "../model/findings.ts"
import { byCodeUnit } from "../model/text.ts"
import type { RuleCursor } from "../rules/compiled.ts"
import { formatSteps, type Step } from "../rules/field.ts"
import { routeOf } from "../rules/scope.ts"
import { isContainer, type Value } from "../value/value.ts"
import { blindingRule } from "./plant.ts"
import { Shape } from "./shape.ts"

/** Bounds that keep memory flat when keys or routes are really data. */
const MOST_FIELDS = 20_000
const MOST_ROUTES = 200
const OTHER_ROUTES = "other"

/** Every distinct field of a set: the routes that it stands in, and whether the rules would catch a wrong value in it. */
export class Census {
  private readonly shapes = new Map<RuleCursor, Map<string, Shape>>()
  private readonly fields = new Map<string, { readonly routes: Set<string>; blindedBy: string | undefined }>()

  constructor(private readonly comparer: Comparer) {}

  add(reading: Reading): void {
    let byRoute = this.shapes.get(reading.cursor)
    if (byRoute === undefined) this.shapes.set(reading.cursor, (byRoute = new Map()))
    const { method, path } = reading.step.request
    const own = routeOf(method, path)
    const route = byRoute.has(own) || byRoute.size < MOST_ROUTES ? own : OTHER_ROUTES
    let shape = byRoute.get(route)
    if (shape === undefined) byRoute.set(route, (shape = new Shape()))
    shape.fixtures++
    if (this.fields.size < MOST_FIELDS && !shape.covers(reading.value)) this.survey(reading, route, shape)
  }

  /** Plants a wrong value in each leaf that the shape has not seen. */
  private survey(reading: Reading, route: string, root: Shape): void {
    const steps: Array<Step> = []
    const places: Array<number> = []
    const visit = (value: Value, shape: Shape | undefined, cursor: RuleCursor): void => {
      if (shape === undefined) return
      const inner = steps.length > 0 && cursor.here.length === 0 ? value.traits?.detail?.() : undefined
      if (inner === undefined && !isContainer(value) && shape.claimLeaf()) {
        const field = formatSteps(steps)
        const known = this.fields.get(field) ?? { routes: new Set(), blindedBy: undefined }
        known.blindedBy ??= blindingRule(this.comparer, reading, places)
        this.fields.set(field, { ...known, routes: known.routes.add(route) })
      }
      const parent = inner ?? value.traits?.attributes ?? value
      if (inner !== undefined) shape.claimLeaf()
      for (const [at, child] of parent.children.entries()) {
        const step = parent.stepTo(at)
        const below = cursor.below(parent, at)
        // An index that a rule singles out is a field of its own.
        const isAny = typeof step === "number" && below === cursor.child(-1)
        const inside = shape.grow(isAny ? undefined : String(step))
        if (isAny && inside!.covers(child)) continue
        steps.push(isAny ? { any: "index" } : { at: step })
        places.push(at)
        visit(child, inside, below)
        steps.pop()
        places.pop()
      }
    }
    visit(reading.value, root, reading.cursor)
  }

  /** The routes that a field stands in, and how many fixtures each has. */
  routesOf(field: string): ReadonlyMap<string, number> {
    const fixturesOf = (route: string): number =>
      [...this.shapes.values()].reduce((sum, byRoute) => sum + (byRoute.get(route)?.fixtures ?? 0), 0)
    return new Map([...(this.fields.get(field)?.routes ?? [])].map((route) => [route, fixturesOf(route)]))
  }

  coverage(): Coverage {
    const blind = [...this.fields].flatMap(([field, { blindedBy }]) =>
      blindedBy === undefined ? [] : [{ field, by: blindedBy }],
    )
    return { fields: this.fields.size, blind: blind.sort((a, b) => byCodeUnit(a.field, b.field)) }
  }
}
