import type { TapSettings } from "../../kernel/settings/effects.ts"

const renamesOf = (settings: TapSettings): Readonly<Record<string, string>> =>
  ("rename" in settings ? settings.rename : undefined) ?? {}

/** What this side's `name` is called in the comparison. */
export const comparedName = (settings: TapSettings, name: string, otherwise = name): string => {
  const renames = renamesOf(settings)
  return Object.hasOwn(renames, name) ? renames[name]! : otherwise
}

export const ownName = (settings: TapSettings, compared: string): string =>
  Object.entries(renamesOf(settings)).find(([, name]) => name === compared)?.[0] ?? compared

/** `/topic/a` is `a`, as on a broker that has only topics, and `/queue/a` is `queue/a`. */
export const plainDestination = (destination: string): string => destination.replace(/^\/(?:topic\/)?/, "")
