import { ApplicationFailure, condition, defineSignal, proxyActivities, setHandler } from "@temporalio/workflow"
import type { Activities, Plan, StillWaiting } from "./protocol.ts"

/** Ends only by failing, once the verify has fallen silent: one that was killed cannot stop its own workflow. */
async function whileAwaited(patienceMs: number): Promise<never> {
  let heard = false
  setHandler(defineSignal("stillWaiting" satisfies StillWaiting), () => void (heard = true))
  while (await condition(() => heard, patienceMs)) heard = false
  throw ApplicationFailure.nonRetryable(`Temporal heard nothing from the verify for ${patienceMs / 1000} s`)
}

/**
 * Every shard is an activity. Which worker takes it, and what happens when that worker dies, is Temporal's business.
 * The verify reads the results from the history, since together they can be larger than a payload may be.
 */
export async function replayShards({ job, shards, mayRetry, patienceMs }: Plan): Promise<void> {
  const { replayShard } = proxyActivities<Activities>({
    startToCloseTimeout: "24 hours",
    heartbeatTimeout: "10 seconds",
    retry: { maximumAttempts: mayRetry ? 5 : 1 },
  })
  await Promise.race([Promise.all(shards.map((shard) => replayShard(job, shard))), whileAwaited(patienceMs)])
}
