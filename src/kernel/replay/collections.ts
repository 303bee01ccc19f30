import { snakeCase } from "../compare/names.ts"
import { withoutQuery } from "../rules/scope.ts"

const MOST_COLLECTIONS = 1000

/**
 * Order 1 and product 1 have nothing to do with each other. This learns which names in a path stand before ids that no
 * response gave, so that a short id from elsewhere is not carried there.
 */
export class Collections {
  private readonly own = new Set<string>()
  /** What the ruled ids are ids of: `order` for `orderId`. Undefined for a name that does not say. */
  private readonly stems: ReadonlyArray<string | undefined>

  constructor(idNames: Iterable<string>) {
    this.stems = [...idNames].map((name) => /^(?:\w+_)?([a-z]{2,}?)y?_ids?$/.exec(snakeCase(name))?.[1])
  }

  /** Notes that a request succeeded with a value there that no response gave. */
  add(name: string, value: string): void {
    if (this.own.size < MOST_COLLECTIONS && !this.own.has(name) && /\d/.test(value)) this.own.add(name)
  }

  /** Whether an id from the answer to `source` is plainly not one of that collection's. */
  isForeign(name: string, source: string): boolean {
    if (!this.own.has(name) || this.stems.some((stem) => stem && name.toLowerCase().includes(stem))) return false
    const route = withoutQuery(source)
    return this.stems.every(Boolean) || (route.endsWith("s") && !route.split("/").includes(name))
  }
}
