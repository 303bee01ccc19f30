/** A request held longer than this goes ahead anyway: the one before it may be a long poll that waits for it. */
const LONGEST_WAIT_MS = 2000

/**
 * Gives requests their turns: reads together, a write alone. Replay is one step at a time, so this is what makes the
 * traffic of interleaved clients mean the same when it is replayed.
 */
export const makeTurns = (): (<A>(isWrite: boolean, work: () => Promise<A>) => Promise<A>) => {
  let lastWrite: Promise<unknown> | undefined
  const reads = new Set<Promise<unknown>>()
  const patiently = (earlier: Promise<unknown>): Promise<void> =>
    new Promise((resolve) => {
      const timer = setTimeout(resolve, LONGEST_WAIT_MS)
      void earlier.finally(() => (clearTimeout(timer), resolve()))
    })
  return (isWrite, work) => {
    const earlier = isWrite ? Promise.all([lastWrite, ...reads]) : lastWrite
    const result = earlier === undefined ? work() : earlier.then(work)
    // The wait is counted from when the work starts, so a long queue of quick writes never runs out of patience.
    const turn = (earlier ?? Promise.resolve()).then(() => patiently(result))
    if (isWrite) {
      reads.clear()
      lastWrite = turn
    } else reads.add(turn)
    void turn.then(() => (lastWrite === turn ? (lastWrite = undefined) : reads.delete(turn)))
    return result
  }
}
