import type { Difference } from "../compare/difference.ts"
import { Cursor } from "../rules/cursor.ts"
import { type FieldCursor, reaches } from "../rules/reach.ts"

/** Whether a difference is in a critical field, inside one, or in something that holds one. */
export const criticalTest = (fields: ReadonlyArray<string>): ((difference: Difference) => boolean) => {
  const root: FieldCursor = Cursor.of(fields.map((field) => ({ field })))
  return ({ path, recorded, live }) => {
    let cursor = root
    for (const step of path) {
      cursor = cursor.child(step)
      if (cursor.here.length > 0) return true
    }
    return reaches(recorded, cursor) || reaches(live, cursor)
  }
}
