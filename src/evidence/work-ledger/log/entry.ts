import { canonicalJson, sha256 } from "../../../kernel/model/hash.ts"
import type { LoggedEvent } from "../../../kernel/model/work-event.ts"

export const LOG_VERSION = 1

export const DEFAULT_TENANT = "default"

/** Who proposed an event to the server. */
export interface Submission {
  readonly id: string
  /** Null for one that was rejected. */
  readonly keyId: string | null
}

/** An event with its place in a tenant's log. The tenant is no part of it, so that a log can move to another. */
export interface Entry {
  readonly version: typeof LOG_VERSION
  /** In the whole log, from 1. It orders the leaves of the Merkle tree. */
  readonly position: number
  readonly chain: string
  /** In its chain, from 1. */
  readonly sequence: number
  /** The hash of the entry before it in its chain. */
  readonly previous: string | null
  readonly at: string
  readonly event: LoggedEvent
  readonly submission?: Submission
}

export interface Sealed {
  readonly entry: Entry
  /** The canonical JSON of `entry`. */
  readonly body: string
  readonly hash: string
}

export const seal = (entry: Entry): Sealed => {
  const body = canonicalJson(entry)
  return { entry, body, hash: sha256(body) }
}

export const unitIdOf = ({ adapter, unit }: { readonly adapter: string; readonly unit: string }): string =>
  `${adapter}/${unit}`

/** A unit's history is a chain of its own, and so are an adapter's and a lab's. */
export const chainOf = (event: LoggedEvent): string => {
  if ("unit" in event) return `unit:${unitIdOf(event)}`
  if ("adapter" in event) return `adapter:${event.adapter}`
  return "stack" in event ? `lab:${event.stack}` : "server"
}

/** No two entries share a key, which makes a retry harmless. */
export const keyOf = ({ event, submission }: Pick<Entry, "event" | "submission">): string | null =>
  event.type === "verdict" ? event.verdictId : submission === undefined ? null : `submission:${submission.id}`

/** The last entry of a chain. */
export interface ChainEnd {
  readonly sequence: number
  readonly hash: string
}

/** The entry that continues a log of `size` entries, whose chain for this event ends at `end`. */
export const following = (
  size: number,
  end: ChainEnd | undefined,
  content: Pick<Entry, "at" | "event" | "submission">,
): Sealed =>
  seal({
    ...content,
    version: LOG_VERSION,
    position: size + 1,
    chain: chainOf(content.event),
    sequence: (end?.sequence ?? 0) + 1,
    previous: end?.hash ?? null,
  })
