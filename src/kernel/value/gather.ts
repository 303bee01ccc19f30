import { type Member, type Traits, Value } from "./value.ts"

export const REPEATS: Traits = { repeats: true }

export const isRepeats = (value: Value | undefined): boolean => value?.type === "array" && value.traits === REPEATS

/** Up to this many names, a search is quicker than a Map. */
const FEW_NAMES = 24

/** Builds an object of a format in which a name may repeat: its values become an array. */
export class Gathering {
  private readonly keys: Array<string> = []
  private readonly children: Array<Value> = []
  private places: Map<string, number> | undefined

  add(key: string, value: Value): void {
    const { keys, children } = this
    const at = this.places === undefined ? keys.indexOf(key) : (this.places.get(key) ?? -1)
    if (at < 0) {
      this.places?.set(key, keys.length)
      children.push(value)
      if (keys.push(key) === FEW_NAMES) this.places = new Map(keys.map((each, place) => [each, place]))
    } else if (isRepeats(children[at])) (children[at]!.children as Array<Value>).push(value)
    else children[at] = Value.array([children[at]!, value], REPEATS)
  }

  value(traits?: Traits): Value {
    return Value.object(this.keys, this.children, { repeats: true, ...traits })
  }
}

export const gather = (members: ReadonlyArray<Member>, traits?: Traits): Value => {
  const gathering = new Gathering()
  for (const [key, value] of members) gathering.add(key, value)
  return gathering.value(traits)
}
