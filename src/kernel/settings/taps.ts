import type { Unit } from "./unit.ts"

/** The names of the shadow-taps that a unit watches. */
export const tapNamesOf = ({ settings, adapterSettings: { legacy, candidate } }: Unit): Array<string> => [
  ...new Set(settings.effects ?? Object.keys({ ...legacy.effects, ...candidate.effects })),
]
