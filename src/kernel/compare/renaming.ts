import type { Pairing } from "../model/answer.ts"
import type { Value } from "../value/value.ts"

/** Below this length a value could match by chance. */
export const LONG_ID = 8

/** An id as it would stand in a URL, so that 7, 7.0 and "7" are one id. */
export const idOf = (value: Value): string => (value.type === "number" ? value.text.replace(/\.0+$/, "") : value.text)

/** A one-to-one renaming from recorded ids to live ones, which can be wound back after a trial. */
export class Renaming {
  /** In the order in which they were made. */
  readonly pairings: Array<Pairing> = []
  private readonly forward = new Map<string, string>()
  private readonly backward = new Map<string, string>()

  constructor(known: ReadonlyArray<Pairing> = []) {
    this.redo(known)
  }

  liveOf(recorded: string): string | undefined {
    return this.forward.get(recorded)
  }

  hasLive(live: string): boolean {
    return this.backward.has(live)
  }

  /** Pairs the two, unless either is paired otherwise. */
  pair(recorded: string, live: string): boolean {
    const known = this.forward.get(recorded)
    if (known !== undefined || this.backward.has(live)) return known === live
    this.forward.set(recorded, live)
    this.backward.set(live, recorded)
    this.pairings.push([recorded, live])
    return true
  }

  /** Keeps the first `count` pairings, and gives the rest. */
  undo(count: number): Array<Pairing> {
    const undone = this.pairings.splice(count)
    for (const [recorded, live] of undone) {
      this.forward.delete(recorded)
      this.backward.delete(live)
    }
    return undone
  }

  redo(pairings: ReadonlyArray<Pairing>): void {
    for (const [recorded, live] of pairings) this.pair(recorded, live)
  }
}
