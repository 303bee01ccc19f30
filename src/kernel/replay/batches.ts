/** Small enough that working through a batch holds no request up for long. */
const MOST = { items: 32, bytes: 256 * 1024 }

export interface Batches<A> {
  readonly add: (item: A, bytes: number) => void
  readonly flush: () => void
}

/**
 * Hands items to `work` in order: when a batch is full, on `flush`, or after `longestWaitMs`. HTTP and masking together
 * run more code than a processor's caches hold, so taking turns by the request costs up to a third more.
 */
export const inBatches = <A>(work: (item: A) => void, longestWaitMs?: number): Batches<A> => {
  const items: Array<A> = []
  let size = 0
  let timer: NodeJS.Timeout | undefined
  const flush = (): void => {
    clearTimeout(timer)
    timer = undefined
    size = 0
    for (const item of items.splice(0)) work(item)
  }
  return {
    flush,
    add: (item, bytes) => {
      size += bytes
      if (items.push(item) >= MOST.items || size >= MOST.bytes) flush()
      else if (longestWaitMs !== undefined) timer ??= setTimeout(flush, longestWaitMs)
    },
  }
}
