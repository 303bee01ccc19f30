import type { Difference } from "../compare/difference.ts"
import { Cursor } from "../rules/cursor.ts"
import type { Value } from "../value/value.ts"

type FieldCursor = Cursor<{ readonly field: string }>

const holdsCritical = (value: Value | undefined, cursor: FieldCursor): boolean =>
  value !== undefined &&
  cursor.marked &&
  (cursor.here.length > 0 || value.children.some((child, at) => holdsCritical(child, cursor.child(value.stepTo(at)))))

/** Whether a difference is in a critical field, inside one, or in something that holds one. */
export const criticalTest = (fields: ReadonlyArray<string>): ((difference: Difference) => boolean) => {
  const root: FieldCursor = Cursor.of(fields.map((field) => ({ field })))
  return ({ path, recorded, live }) => {
    let cursor = root
    for (const step of path) {
      cursor = cursor.child(step)
      if (cursor.here.length > 0) return true
    }
    return holdsCritical(recorded, cursor) || holdsCritical(live, cursor)
  }
}
