import * as Effect from "effect/Effect"
import { InvalidInput } from "../../kernel/model/failure.ts"
import type { RetentionClass } from "../../kernel/model/fixture.ts"
import type { Settings } from "../../kernel/settings/settings.ts"

export const DAY_MS = 86_400_000

/** Days by class. A class with none is kept. */
export type Windows = Readonly<Partial<Record<RetentionClass, number>>>

/** A class with no window of its own is kept no longer than a less sensitive one. */
export const windowsOf = ({ retention = {} }: Settings): Effect.Effect<Windows, InvalidInput> => {
  const { "non-sensitive": other, PII = other } = retention
  const shortest = Math.min(PII ?? Infinity, other ?? Infinity)
  const { PCI = shortest < Infinity ? shortest : undefined } = retention
  return PCI !== undefined && PCI > shortest
    ? new InvalidInput({
        problem: `harness.config.ts keeps PCI fixtures for ${PCI} days, and another class for only ${shortest}.`,
        next: "Make `retention.PCI` the shortest window.",
      })
    : Effect.succeed({ PCI, PII, "non-sensitive": other })
}

/** When a set's window ends, in milliseconds since 1970; Infinity if it is kept. */
export const expiryOf = (windows: Windows, retention: RetentionClass, recordedAt: string): number =>
  Date.parse(recordedAt) + (windows[retention] ?? Infinity) * DAY_MS
