import { proxyActivities } from "@temporalio/workflow"
import type { Activities, Plan, ShardResult } from "./protocol.ts"

/** Every shard is an activity. Which worker takes it, and what happens when that worker dies, is Temporal's business. */
export async function replayShards({ job, shards, mayRetry }: Plan): Promise<Array<ShardResult>> {
  const { replayShard } = proxyActivities<Activities>({
    startToCloseTimeout: "24 hours",
    heartbeatTimeout: "10 seconds",
    retry: { maximumAttempts: mayRetry ? 5 : 1 },
  })
  return Promise.all(shards.map((shard) => replayShard(job, shard)))
}
