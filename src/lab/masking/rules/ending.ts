import { parseField } from "../../../kernel/rules/field.ts"
import { squeezed, wordsOf } from "./vocabulary.ts"

const ANY_NAME = "*"
const ANY_DEPTH = ".."

/** The last names of a field that an adapter adds or exempts, innermost first. Indexes do not count. */
export type Ending = ReadonlyArray<string>

export interface Named {
  readonly name: string
  readonly parent?: Named | undefined
  /** The name stands in text or in a sibling, and is no step of the field. */
  readonly isLabel: boolean
}

export const endingOf = (field: string): Ending =>
  (parseField(field) ?? [])
    .flatMap((step) => {
      if ("any" in step) return step.any === "key" ? [ANY_NAME] : []
      if ("deep" in step) return [ANY_DEPTH, squeezed(wordsOf(step.deep))]
      return typeof step.at === "string" ? [squeezed(wordsOf(step.at))] : []
    })
    .reverse()

export const endsIn = (named: Named | undefined, ending: Ending, at = 0): boolean => {
  if (at === ending.length) return true
  for (let place = named; place !== undefined; place = place.parent) {
    const isMatch =
      ending[at] === ANY_DEPTH
        ? endsIn(place, ending, at + 1)
        : (ending[at] === place.name || (ending[at] === ANY_NAME && !place.isLabel)) &&
          endsIn(place.parent, ending, at + 1)
    if (isMatch) return true
    if (ending[at] !== ANY_DEPTH && !(at > 0 && place.isLabel)) break
  }
  return false
}
