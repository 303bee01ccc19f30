import type { Pairing } from "../model/answer.ts"
import type { Value } from "../value/value.ts"

/** Below this length a value could match by chance. */
export const LONG_ID = 8

/** An id as it would stand in a URL, so that 7, 7.0 and "7" are one id. */
export const idOf = (value: Value): string => (value.type === "number" ? value.text.replace(/\.0+$/, "") : value.text)

/** Most answers have a few ids, and searching those is quicker than making two Maps. */
const FEW = 8

/** A one-to-one renaming from recorded ids to live ones, which can be wound back after a trial. */
export class Renaming {
  /** In the order in which they were made. */
  readonly pairings: Array<Pairing> = []
  /** By recorded id and by live id, once there are more than a few. */
  private indexes: readonly [Map<string, Pairing>, Map<string, Pairing>] | undefined

  constructor(known?: ReadonlyArray<Pairing>) {
    if (known !== undefined) this.redo(known)
  }

  private find(side: 0 | 1, id: string): Pairing | undefined {
    if (this.indexes !== undefined) return this.indexes[side].get(id)
    for (const pairing of this.pairings) if (pairing[side] === id) return pairing
    return undefined
  }

  liveOf(recorded: string): string | undefined {
    return this.find(0, recorded)?.[1]
  }

  hasLive(live: string): boolean {
    return this.find(1, live) !== undefined
  }

  /** Pairs the two, unless either is paired otherwise. */
  pair(recorded: string, live: string): boolean {
    const known = this.liveOf(recorded)
    if (known !== undefined || this.hasLive(live)) return known === live
    const pairing = [recorded, live] as const
    this.pairings.push(pairing)
    if (this.indexes !== undefined) {
      this.indexes[0].set(recorded, pairing)
      this.indexes[1].set(live, pairing)
    } else if (this.pairings.length > FEW) {
      const by = (side: 0 | 1): Map<string, Pairing> => new Map(this.pairings.map((each) => [each[side], each]))
      this.indexes = [by(0), by(1)]
    }
    return true
  }

  /** Keeps the first `count` pairings, and gives the rest. */
  undo(count: number): Array<Pairing> {
    const undone = this.pairings.splice(count)
    for (const [recorded, live] of undone) {
      this.indexes?.[0].delete(recorded)
      this.indexes?.[1].delete(live)
    }
    return undone
  }

  redo(pairings: ReadonlyArray<Pairing>): void {
    for (const [recorded, live] of pairings) this.pair(recorded, live)
  }
}
