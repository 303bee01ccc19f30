import type { Comparer, Reading } from "../compare/comparer.ts"
import { Renaming } from "../compare/renaming.ts"
import { Value } from "../value/value.ts"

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
  const children = value.children.with(place, planted(value.children[place]!, deeper))
  return value.type === "array" ? Value.array(children, value.traits) : Value.object(value.keys, children, value.traits)
}

/** Plants a wrong value in the leaf at `places` and runs the real comparison. Gives the rule that hid it, if one did. */
export const blindingRule = (
  comparer: Comparer,
  reading: Reading,
  places: ReadonlyArray<number>,
): string | undefined => {
  const { differences, excluded } = comparer.compareValue(reading, planted(reading.value, places), new Renaming())
  return differences.length > 0 ? undefined : excluded.at(-1)?.ruleId
}
