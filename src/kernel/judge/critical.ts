import type { Difference } from "../compare/difference.ts"
import { Cursor } from "../rules/cursor.ts"
import { type FieldCursor, reaches } from "../rules/reach.ts"

/** Whether a difference is in a critical field, inside one, or in something that holds one. */
export const criticalTest = (fields: ReadonlyArray<string>): ((difference: Difference) => boolean) => {
  const root: FieldCursor = Cursor.of(fields.map((field) => ({ field })))
  return ({ path, recorded, live }) => {
    let cursors = [root]
    for (const step of path) {
      // A path does not say whether a name may repeat, so both readings are followed.
      cursors = [...new Set(cursors.flatMap((cursor) => [cursor.child(step), cursor.child(step).alone]))]
      if (cursors.some(({ here }) => here.length > 0)) return true
    }
    return cursors.some((cursor) => reaches(recorded, cursor) || reaches(live, cursor))
  }
}
