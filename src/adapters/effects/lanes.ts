import { CHANNELS } from "../../kernel/model/exchange.ts"
import type { RawSideEffect } from "../../kernel/model/raw.ts"
import { byCodeUnit } from "../../kernel/model/text.ts"

/** An effect whose lane is still the raw key that it stands for. */
export interface Keyed extends RawSideEffect {
  readonly laneKey?: string
}

/** Numbers one step's lanes, for each name apart, because the taps report in no order among themselves. */
export class Lanes {
  private readonly byName = new Map<string, Map<string, number>>()

  number(effects: ReadonlyArray<Keyed>): Array<RawSideEffect> {
    return effects
      .toSorted((a, b) => CHANNELS.indexOf(a.channel) - CHANNELS.indexOf(b.channel) || byCodeUnit(a.name, b.name))
      .map(({ laneKey, ...effect }) => {
        if (laneKey === undefined) return effect
        const name = `${effect.channel} ${effect.name}`
        const lanes = this.byName.get(name) ?? new Map<string, number>()
        this.byName.set(name, lanes)
        if (!lanes.has(laneKey)) lanes.set(laneKey, lanes.size)
        return { ...effect, lane: lanes.get(laneKey)! }
      })
  }
}
