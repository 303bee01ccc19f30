import type { CompiledRule, RuleCursor } from "../rules/compiled.ts"
import type { Value } from "../value/value.ts"
import type { Difference, Excluded } from "./difference.ts"
import type { Renaming } from "./renaming.ts"

export type Remarks = Pick<Difference, "note" | "key" | "unchecked">

/** The differ, as the comparison of a container sees it. It stands at the container. */
export interface Walk {
  readonly differences: Array<Difference>
  readonly excluded: Array<Excluded>
  readonly renaming: Renaming
  readonly hasIds: boolean
  /** Compares what stands one step below. `cursor` is that of the step. */
  child(step: string | number, recorded: Value | undefined, live: Value | undefined, cursor: RuleCursor): void
  report(nature: Difference["nature"], recorded?: Value, live?: Value, more?: Remarks): void
  exclude(rule: CompiledRule): void
  /** Asks for another walk, once more ids are known. */
  awaitIds(): void
  /** Asks to come back on a later walk. False when there is none. */
  postpone(): boolean
}

/** What a trial did to a walk, taken out of it again. */
export interface Trial {
  readonly differences: ReadonlyArray<Difference>
  /** Puts it back. */
  readonly keep: () => void
}

/** Marks the walk as it is now. The function that this gives winds it back to the mark. */
export const mark = ({ differences, excluded, renaming }: Walk): (() => Trial) => {
  const counts = [differences.length, excluded.length, renaming.pairings.length] as const
  return () => {
    const undone = [differences.splice(counts[0]), excluded.splice(counts[1]), renaming.undo(counts[2])] as const
    return {
      differences: undone[0],
      keep: () => {
        for (const difference of undone[0]) differences.push(difference)
        for (const exclusion of undone[1]) excluded.push(exclusion)
        renaming.redo(undone[2])
      },
    }
  }
}
