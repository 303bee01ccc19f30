import { headerOf } from "../../kernel/model/exchange.ts"
import { canonicalJson } from "../../kernel/model/hash.ts"
import { NO_BYTES } from "../../kernel/model/raw.ts"
import type { RowChange } from "../../kernel/model/tap.ts"
import { byCodeUnit } from "../../kernel/model/text.ts"
import type { OutboxSettings, TapSettings } from "../../kernel/settings/effects.ts"
import { contentOf, NULL } from "./columns.ts"
import type { BusEvent } from "./events.ts"
import type { Keyed } from "./lanes.ts"
import { comparedName, plainDestination } from "./names.ts"
import { outboxOf } from "./rows.ts"

/** One committed outbox row. */
export interface Queued {
  readonly outbox: OutboxSettings
  readonly name: string
  readonly key: string | undefined
  readonly payload: Buffer
  /** What it has in common with its message, and with a duplicate of itself. */
  readonly identity: string
  /** The compared tables that its transaction changed. */
  readonly committedWith: ReadonlyArray<string>
  /** Its place among all the rows that the watch has seen. */
  readonly number: number
}

/** A JSON column respaces and reorders what it stores. This only pairs: the payloads are compared exactly elsewhere. */
const pairingOf = (payload: string): string => {
  try {
    return canonicalJson(JSON.parse(payload))
  } catch {
    return payload
  }
}

export const queuedIn = (
  settings: TapSettings,
  transaction: ReadonlyArray<RowChange>,
  compared: ReadonlyArray<RowChange>,
): Array<Omit<Queued, "number">> => {
  const outbox = outboxOf(settings)
  if (outbox === undefined) return []
  const committedWith = [...new Set(compared.map(({ table }) => table))].sort(byCodeUnit)
  // Inserts only: a relay marks or deletes what it has sent.
  return transaction.flatMap(({ table, before, after }) => {
    if (table !== outbox.table || before !== undefined || after === undefined) return []
    const read = (column: string): string => contentOf(after[column] ?? NULL)
    const name = comparedName(settings, plainDestination(read(outbox.destination)))
    const payload = read(outbox.payload)
    const key = outbox.key === undefined || after[outbox.key] === NULL ? undefined : read(outbox.key)
    const identity = `${name} ${outbox.id === undefined ? pairingOf(payload) : read(outbox.id.column)}`
    return { outbox, name, key, payload: Buffer.from(payload), identity, committedWith }
  })
}

interface Pairing {
  readonly rows: Array<Queued>
  readonly messages: Array<BusEvent>
}

/** By identity, the rows that queued an event and the messages that published it. */
const pair = (queued: ReadonlyArray<Queued>, events: ReadonlyArray<BusEvent>): Map<string, Pairing> => {
  const pairings = new Map<string, Pairing>()
  for (const row of queued) {
    if (!pairings.has(row.identity)) pairings.set(row.identity, { rows: [], messages: [] })
    pairings.get(row.identity)!.rows.push(row)
  }
  for (const outbox of new Set(queued.map((row) => row.outbox))) {
    for (const event of events.filter(({ tap }) => outbox.publishedOn.includes(tap))) {
      const id =
        outbox.id === undefined
          ? pairingOf((event.body ?? NO_BYTES).toString())
          : headerOf(event.headers, outbox.id.header.toLowerCase())
      const pairing = pairings.get(`${event.name} ${id}`)
      if (pairing?.rows[0]!.outbox === outbox) pairing.messages.push(event)
    }
  }
  return pairings
}

export const unpublished = (queued: ReadonlyArray<Queued>, events: ReadonlyArray<BusEvent>): Array<Queued> =>
  [...pair(queued, events).values()].flatMap(({ rows, messages }) => rows.slice(messages.length))

/** Each part of the contract is a field, so that breaking it is a difference there. */
export const outboxEffects = (queued: ReadonlyArray<Queued>, events: ReadonlyArray<BusEvent>): Array<Keyed> => {
  const pairings = pair(queued, events)
  return queued.map(({ name, key, payload, identity, committedWith }) => {
    const { rows, messages } = pairings.get(identity)!
    return {
      channel: "outbox",
      name,
      attributes: JSON.stringify({
        timesQueued: rows.length,
        sameTransaction: committedWith.length > 0,
        committedWith,
        timesPublished: messages.length,
        publishedBeforeCommit: (messages[0]?.queuedBefore ?? Infinity) < rows[0]!.number,
        key,
      }),
      laneKey: key,
      body: payload,
    }
  })
}
