import { describe, type Difference } from "../compare/difference.ts"
import type { DivergenceGroup } from "../model/findings.ts"
import { hexOf, sha256 } from "../model/hash.ts"
import { byCodeUnit } from "../model/text.ts"
import { generalField } from "../rules/field.ts"
import { type Sized, Smallest } from "./smallest.ts"

const MOST_GROUPS = 100

const changeOf = ({ path, recorded, live }: Difference): string => {
  if (live === undefined) return "missing from the candidate"
  if (recorded === undefined) return "only in the candidate"
  if (path.length === 2 && path[1] === "status") return `${recorded.text} became ${live.text}`
  return recorded.type === live.type ? "value changed" : `${recorded.type} became ${live.type}`
}

export const signatureOf = (field: string, change: string): string => hexOf(sha256(`${field} ${change}`)).slice(0, 16)

/** An XML element is one field whether or not it repeats. */
const keyOf = (field: string, change: string): string => `${field.replaceAll("[*]", "")} ${change}`

interface Group {
  field: string
  readonly change: string
  count: number
  readonly example: Smallest<DivergenceGroup["example"]>
}

/** Diverging fixtures, by their first difference. */
export class Groups {
  private readonly groups = new Map<string, Group>()

  add(fixture: Sized, difference: Difference): void {
    const own = [generalField(difference.path), changeOf(difference)] as const
    const [field, change] =
      this.groups.size < MOST_GROUPS || this.groups.has(keyOf(...own)) ? own : ["..*", "other changes"]
    const key = keyOf(field, change)
    const group = this.groups.get(key) ?? { field, change, count: 0, example: new Smallest() }
    this.groups.set(key, group)
    if (field.length > group.field.length) group.field = field
    group.count++
    group.example.offer(fixture, () => ({ fixtureId: fixture.id, difference: describe(difference) }))
  }

  list(): Array<DivergenceGroup> {
    return [...this.groups]
      .sort(([ourKey, ours], [theirKey, theirs]) => theirs.count - ours.count || byCodeUnit(ourKey, theirKey))
      .map(([, { field, change, count, example }]) => ({
        signature: signatureOf(field, change),
        field,
        change,
        count,
        example: example.value!,
      }))
  }
}
