import * as Either from "effect/Either"
import type { Header } from "../../kernel/model/exchange.ts"
import { NO_BYTES, type RawRequest } from "../../kernel/model/raw.ts"
import type { TapMessage } from "../../kernel/model/tap.ts"
import { TapUnavailable } from "../../kernel/model/unverifiable.ts"
import type { TapSettings } from "../../kernel/settings/effects.ts"
import type { Keyed } from "./lanes.ts"
import { comparedName, ownName } from "./names.ts"

/** A message under the name by which it is compared. */
export interface BusEvent {
  readonly tap: string
  readonly name: string
  readonly key: string | undefined
  readonly headers: ReadonlyArray<Header>
  readonly body: Buffer | null
  /** The step that its correlation header names. */
  readonly step?: number
  /** How many outbox rows had been committed when it arrived. */
  queuedBefore?: number
}

export const eventOf = (tap: string, settings: TapSettings, message: TapMessage): BusEvent => ({
  tap,
  name: comparedName(settings, message.destination),
  key: message.key,
  headers: message.headers ?? [],
  body: typeof message.body === "string" ? Buffer.from(message.body) : message.body,
})

export const isSameMessage = (a: BusEvent, b: BusEvent): boolean =>
  a.tap === b.tap && a.name === b.name && (a.body ?? NO_BYTES).equals(b.body ?? NO_BYTES)

export const eventEffect = ({ tap, name, key, headers, body }: BusEvent, stepsAgo: number): Keyed => ({
  channel: "events",
  name,
  attributes: JSON.stringify({ tap, key, tombstone: body === null || undefined, stepsAgo: stepsAgo || undefined }),
  laneKey: key === undefined ? undefined : JSON.stringify([tap, key, stepsAgo]),
  headers,
  body: body ?? NO_BYTES,
})

const STEP = /^\/([^/?]+)\/([^?]+)(?:\?(.*))?$/

export interface Publication {
  readonly tap: string
  readonly message: TapMessage
}

/** What `PUBLISH /<tap>/<destination>?key=<key>` sends, under this side's name for the destination. */
export const publicationOf = (
  request: RawRequest,
  taps: ReadonlyMap<string, TapSettings>,
): Either.Either<Publication, TapUnavailable> => {
  const [, tap = "", destination = "", query] = STEP.exec(request.path) ?? []
  const settings = taps.get(tap)
  if (settings === undefined) {
    return Either.left(
      new TapUnavailable({
        detail: "A PUBLISH step names no tap that the unit watches.",
        remedy: `Write PUBLISH /<tap>/<destination>, where the tap is one of: ${[...taps.keys()].join(", ")}.`,
      }),
    )
  }
  const { headers, body } = request
  const key = new URLSearchParams(query).get("key") ?? undefined
  const own = ownName(settings, destination.replace(/^topic\//, ""))
  return Either.right({ tap, message: { destination: own, key, headers, body } })
}
