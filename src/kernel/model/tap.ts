import type { Header } from "./exchange.ts"

export interface TapMessage {
  /** The topic, as it should stand in `events['<destination>']`. */
  readonly destination: string
  /** Order is compared only among messages of one key. */
  readonly key?: string
  /** Without those that the broker assigns. */
  readonly headers?: ReadonlyArray<Header>
  /** Null is a message without a payload, such as a tombstone, and differs from an empty one. */
  readonly body: Buffer | string | null
}

/** Each column's value as JSON text, so that no number passes through a double. */
export type Row = Readonly<Record<string, string>>

/** An insert has only `after`, a delete only `before`, and a truncation neither. */
export interface RowChange {
  readonly table: string
  /** The primary key's columns. With none, the whole row is its own key. */
  readonly key: ReadonlyArray<string>
  readonly before?: Row
  readonly after?: Row
}

/** Where a tap reports. */
export interface TapSink {
  readonly message: (message: TapMessage) => void
  /** The changes of one committed transaction, in order. */
  readonly transaction: (changes: ReadonlyArray<RowChange>) => void
  /** Something happened that the tap cannot read. That ends the run, unless a reset hook did it. */
  readonly blind: (why: string) => void
  /** The connection dropped. That ends the run, so never reconnect. */
  readonly lost: (cause: unknown) => void
  /** Registers clean-up. It runs last to first when the watch ends, even if `attach` failed or hung. */
  readonly defer: (close: () => unknown) => void
}

export interface AttachedTap {
  /** Proves by a round trip that the tap is still attached, and reports all that its source held by then. */
  readonly flush: () => Promise<void>
  /** Carries out a `PUBLISH` step, and resolves once the broker has the message. */
  readonly publish?: (message: TapMessage) => Promise<void>
}

/** A shadow-tap: it watches a broker or a database, and takes nothing from it. */
export interface Tap {
  /** Resolves only once everything that happens from then on is sure to be reported. */
  readonly attach: (sink: TapSink) => Promise<AttachedTap>
}
