import { CHANNELS } from "../../kernel/model/exchange.ts"
import type { RawSideEffect } from "../../kernel/model/raw.ts"
import { byCodeUnit } from "../../kernel/model/text.ts"

/** An effect whose lane is still the raw key that it stands for. */
export interface Keyed extends RawSideEffect {
  readonly laneKey?: string | undefined
}

/** Messages without a key keep their order only among those of one tap and one cause, which their attributes name. */
const sourceOf = ({ channel, laneKey, attributes }: Keyed): string =>
  channel === "events" && laneKey === undefined ? attributes : ""

const byPlace = (a: Keyed, b: Keyed): number =>
  CHANNELS.indexOf(a.channel) - CHANNELS.indexOf(b.channel) ||
  byCodeUnit(a.name, b.name) ||
  byCodeUnit(sourceOf(a), sourceOf(b))

/** Numbers one step's lanes, for each name apart, because the taps report in no order among themselves. */
export class Lanes {
  private readonly byName = new Map<string, Map<string, number>>()

  number(effects: ReadonlyArray<Keyed>): Array<RawSideEffect> {
    return effects.toSorted(byPlace).map(({ laneKey, ...effect }) => {
      if (laneKey === undefined) return effect
      const name = `${effect.channel} ${effect.name}`
      const lanes = this.byName.get(name) ?? new Map<string, number>()
      this.byName.set(name, lanes)
      if (!lanes.has(laneKey)) lanes.set(laneKey, lanes.size)
      return { ...effect, lane: lanes.get(laneKey)! }
    })
  }
}
