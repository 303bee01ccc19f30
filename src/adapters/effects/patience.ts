import type { Channel, SideEffect } from "../../kernel/model/exchange.ts"

/** How many effects a step expects under each name. */
export type Slots = ReadonlyMap<string, number>

export const slotOf = (channel: Channel, name: string, stepsAgo = 0): string => `${channel} ${stepsAgo} ${name}`

export const slotsOf = (effects: ReadonlyArray<SideEffect>): Slots => {
  const slots = new Map<string, number>()
  for (const { channel, name, attributes } of effects) {
    const { stepsAgo } = channel === "events" ? (JSON.parse(attributes) as { stepsAgo?: number }) : {}
    const slot = slotOf(channel, name, stepsAgo)
    slots.set(slot, (slots.get(slot) ?? 0) + 1)
  }
  return slots
}

/** Fills one place, if there is one left. */
export const take = (open: Map<string, number>, slot: string): boolean => {
  const left = open.get(slot)
  if (left === undefined) return false
  if (left > 1) open.set(slot, left - 1)
  else open.delete(slot)
  return true
}

const MISSES = 2

/** Stops waiting for an effect that keeps failing to come, so that it does not cost every step the whole timeout. */
export class Patience {
  private readonly misses = new Map<string, number>()

  waitsFor(slot: string): boolean {
    return (this.misses.get(slot) ?? 0) < MISSES
  }

  note(missing: ReadonlyArray<string>, arrived: ReadonlyArray<string>): void {
    for (const slot of new Set(missing)) this.misses.set(slot, (this.misses.get(slot) ?? 0) + 1)
    for (const slot of arrived) this.misses.delete(slot)
  }
}
