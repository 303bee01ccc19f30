import type { Comparer, Reading } from "../compare/comparer.ts"
import { Renaming } from "../compare/renaming.ts"
import { isContainer, Value } from "../value/value.ts"

/** A wrong value that still looks right: same type, same shape. It is the hardest kind for a rule to catch. */
const wrongLeaf = ({ type, text, traits }: Value): Value => {
  if (type === "null") return Value.string("wrong")
  if (type === "boolean") return Value.leaf(type, text === "true" ? "false" : "true")
  const changed = /\d/.test(text)
    ? text.replace(/\d/, (digit) => (digit === "9" ? "8" : String(Number(digit) + 1)))
    : text.replace(/.?$/s, (last) => (last === "a" ? "b" : "a"))
  return Value.leaf(type as "string", changed, { attributes: traits?.attributes })
}

const planted = (value: Value, places: ReadonlyArray<number>): Value => {
  const [place, ...deeper] = places
  if (place === undefined) return wrongLeaf(value)
  const { attributes } = value.traits ?? {}
  if (attributes !== undefined) return Value.leaf("string", value.text, { attributes: planted(attributes, places) })
  const inner = value.traits?.detail?.()
  if (inner !== undefined) return Value.leaf("string", `${value.text}\n`, { detail: () => planted(inner, places) })
  return value.withChildren(value.children.with(place, planted(value.children[place]!, deeper)))
}

/** Enough of an array to show what its other elements do for the one that is planted in. */
const NEIGHBOURS = 100

/** The value with the long arrays on the way to a leaf cut short, and the places of that leaf in it. */
const narrowed = (value: Value, places: ReadonlyArray<number>): readonly [Value, ReadonlyArray<number>] => {
  const [place, ...deeper] = places
  if (place === undefined || !isContainer(value)) return [value, places]
  const [child, below] = narrowed(value.children[place]!, deeper)
  const isLong = value.type === "array" && value.children.length > NEIGHBOURS && value.traits?.lanes === undefined
  const at = isLong ? Math.min(place, NEIGHBOURS - 1) : place
  return [
    value.withChildren((isLong ? value.children.slice(0, NEIGHBOURS) : value.children).with(at, child)),
    [at, ...below],
  ]
}

/** Plants a wrong value in the leaf at `places` and runs the real comparison. Gives the rule that hid it, if one did. */
export const blindingRule = (
  comparer: Comparer,
  reading: Reading,
  places: ReadonlyArray<number>,
): string | undefined => {
  const [value, at] = narrowed(reading.value, places)
  const { differences, excluded } = comparer.compareValue({ ...reading, value }, planted(value, at), new Renaming())
  return differences.length > 0 ? undefined : excluded.at(-1)?.ruleId
}
