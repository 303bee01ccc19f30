import { isContainer, type Value } from "../value/value.ts"
import type { Cursor } from "./cursor.ts"
import { generalField, type Path } from "./field.ts"

export type FieldCursor = Cursor<{ readonly field: string }>

const opened = (value: Value): Value => value.traits?.detail?.() ?? value.traits?.attributes ?? value

/** Whether any of the cursor's fields stands in the value. */
export const reaches = (value: Value | undefined, cursor: FieldCursor): boolean => {
  if (value === undefined || !cursor.marked) return false
  if (cursor.here.length > 0) return true
  const parent = opened(value)
  return parent.children.some((child, at) => reaches(child, cursor.below(parent, at)))
}

const MOST_FIELDS = 5000

/** Adds the value's fields, with `[*]` for each index, to `fields`. */
export const collectFields = (value: Value, fields: Set<string>, path: Path = []): void => {
  const parent = opened(value)
  if (fields.size >= MOST_FIELDS || (isContainer(value) && path.length < 2 && parent.children.length === 0)) return
  if (path.length > 1) fields.add(generalField(path))
  for (const [at, child] of parent.children.entries()) collectFields(child, fields, [...path, parent.stepTo(at)])
}
