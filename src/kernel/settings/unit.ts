import * as Effect from "effect/Effect"
import { InvalidInput } from "../model/failure.ts"
import { hashOfJson } from "../model/hash.ts"
import { suggest } from "../model/nearest.ts"
import type { AdapterSettings, UnitSettings } from "./adapter.ts"
import type { Settings } from "./settings.ts"

/** One unit of one adapter, with the settings of both. */
export interface Unit {
  readonly adapter: string
  readonly name: string
  readonly adapterSettings: AdapterSettings
  readonly settings: UnitSettings
}

const lookUp = <A>(what: string, name: string, among: Readonly<Record<string, A>>): Effect.Effect<A, InvalidInput> =>
  Object.hasOwn(among, name)
    ? Effect.succeed(among[name]!)
    : new InvalidInput({
        problem: `harness.config.ts has no ${JSON.stringify(name)} under ${what}.`,
        next: suggest(name, Object.keys(among)),
      })

export const findAdapter = (settings: Settings, adapter: string): Effect.Effect<AdapterSettings, InvalidInput> =>
  lookUp("adapters", adapter, settings.adapters)

export const findUnit = (settings: Settings, adapter: string, name: string): Effect.Effect<Unit, InvalidInput> =>
  Effect.flatMap(findAdapter(settings, adapter), (adapterSettings) =>
    Effect.map(lookUp(`adapters.${adapter}.units`, name, adapterSettings.units), (unit) => ({
      adapter,
      name,
      adapterSettings,
      settings: unit,
    })),
  )

export const unitsOf = (adapter: string, adapterSettings: AdapterSettings): Array<Unit> =>
  Object.entries(adapterSettings.units).map(([name, settings]) => ({ adapter, name, adapterSettings, settings }))

/** Every class that the unit's fixtures can fall in. */
export const classesOf = (unit: Unit): Array<string> => Object.keys(unit.settings.classes ?? { [unit.name]: [] })

/** Covers the unit's settings and its adapter's, but neither other units nor what only `report` reads. */
export const configHashOf = ({ adapterSettings, settings }: Unit): string => {
  const adapter = { ...adapterSettings, units: undefined, capabilities: undefined, openapi: undefined }
  const asText = (_key: string, value: unknown): unknown =>
    typeof value === "function" || value instanceof RegExp ? String(value) : value
  return hashOfJson(JSON.parse(JSON.stringify({ adapter, settings }, asText)))
}
