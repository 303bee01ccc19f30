import type { RowChange, Tap, TapMessage, TapSink } from "../../kernel/model/tap.ts"

export interface MemoryTap extends Tap {
  readonly send: (message: TapMessage) => void
  readonly commit: (changes: ReadonlyArray<RowChange>) => void
  /** What `PUBLISH` steps sent. */
  readonly published: ReadonlyArray<TapMessage>
  /** Drops whatever is attached, and refuses to attach from then on. */
  readonly stop: () => void
}

/** A broker and a database in one object. As a `custom` tap it gives `ObserverLive` nothing to connect to. */
export const memoryTap = (): MemoryTap => {
  const sinks = new Set<TapSink>()
  const published: Array<TapMessage> = []
  let stopped = false
  const reach = async (): Promise<void> => {
    if (stopped) throw new Error("it was stopped")
  }
  const send = (message: TapMessage): void => sinks.forEach((sink) => sink.message(message))
  return {
    send,
    published,
    commit: (changes) => sinks.forEach((sink) => sink.transaction(changes)),
    stop: () => {
      stopped = true
      sinks.forEach((sink) => sink.lost("it was stopped"))
    },
    attach: async (sink) => {
      await reach()
      sinks.add(sink)
      sink.defer(() => sinks.delete(sink))
      return {
        flush: reach,
        publish: async (message) => {
          await reach()
          published.push(message)
          send(message)
        },
      }
    },
  }
}
