import { type ChainEnd, chainOf, type Entry } from "./entry.ts"

/** Follows a log from its start, and holds only the end of each chain. */
export class Chains {
  size = 0
  readonly #ends = new Map<string, ChainEnd>()

  /** Takes the next entry, or says why it does not follow. */
  follow({ position, chain, sequence, previous, event }: Entry, hash: string): string | undefined {
    const end = this.#ends.get(chain)
    const due = (end?.sequence ?? 0) + 1
    if (chain !== chainOf(event)) return `its event does not belong in the chain ${chain}`
    if (sequence !== due) return `it is number ${sequence} of the chain ${chain}, where ${due} is due`
    if (position !== this.size + 1) return `it has position ${position}, where ${this.size + 1} is due`
    if (previous !== (end?.hash ?? null))
      return `it does not name the hash of the entry before it in the chain ${chain}`
    this.#ends.set(chain, { sequence, hash })
    this.size++
    return undefined
  }
}
