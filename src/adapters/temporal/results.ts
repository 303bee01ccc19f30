import type { Client, TimeoutFailure, WorkflowHandleWithFirstExecutionRunId } from "@temporalio/client"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type Failure, InvalidInput, StorageFailed } from "../../kernel/model/failure.ts"
import type { Shard, ShardResult } from "./protocol.ts"
import { temporal } from "./sdk.ts"

/** A worker that lives asks for work about once a minute. */
const SILENT_AFTER_MS = 90_000
const LOOK_EVERY = "15 seconds"
const WORKFLOW_TASKS = 1

/** Ends only by failing, once no worker is listening: Temporal itself would wait for one for ever. */
const whileStaffed = (client: Client, taskQueue: string): Effect.Effect<never, Failure> =>
  Effect.gen(function* () {
    yield* Effect.sleep(LOOK_EVERY)
    const query = { namespace: client.options.namespace, taskQueue: { name: taskQueue }, taskQueueType: WORKFLOW_TASKS }
    const { pollers } = yield* temporal("ask Temporal for its workers", () =>
      client.workflowService.describeTaskQueue(query),
    )
    const since = (yield* Clock.currentTimeMillis) - SILENT_AFTER_MS
    if (pollers.some(({ lastAccessTime }) => Number(lastAccessTime?.seconds ?? 0) * 1000 > since)) return
    return yield* new InvalidInput({
      problem: `No worker is taking work from the task queue ${taskQueue}.`,
      next: "Start one with `harness worker`.",
    })
  }).pipe(Effect.forever)

/** Temporal's own words for it are "activity Heartbeat timeout". */
const explained = (error: StorageFailed): StorageFailed =>
  (error.cause as Partial<TimeoutFailure>).timeoutType === "HEARTBEAT"
    ? new StorageFailed({
        action: error.action,
        cause: "a worker was lost, and its shard may not be tried again: it writes, or has had all its attempts",
      })
    : error

/** Each shard's result, in the shards' order, as soon as the workflow's history has it. */
export const resultsOf = (
  client: Client,
  handle: WorkflowHandleWithFirstExecutionRunId,
  taskQueue: string,
  shards: ReadonlyArray<Shard>,
): Stream.Stream<ShardResult, Failure> => {
  const { namespace, loadedDataConverter } = client.options
  const execution = { workflowId: handle.workflowId, runId: handle.firstExecutionRunId }
  const arrived = new Map<number, ShardResult>()
  let nextPageToken: Uint8Array | undefined

  const readOn = async (): Promise<void> => {
    const query = { namespace, execution, nextPageToken, waitNewEvent: true }
    const page = await client.workflowService.getWorkflowExecutionHistory(query)
    for (const { activityTaskCompletedEventAttributes: completed } of page.history?.events ?? []) {
      for (const payload of completed?.result?.payloads ?? []) {
        const result = loadedDataConverter.payloadConverter.fromPayload<ShardResult>(payload)
        arrived.set(result.from, result)
      }
    }
    nextPageToken = page.nextPageToken
    // The history has ended. If the workflow failed, this throws why.
    if (nextPageToken.length === 0) await handle.result()
  }

  const resultOf = (shard: Shard): Effect.Effect<ShardResult, Failure> =>
    temporal("replay on the workers", (signal) =>
      client.withAbortSignal(signal, async () => {
        while (!arrived.has(shard.from)) await readOn()
        if (shard === shards.at(-1)) await handle.result()
        return arrived.get(shard.from)!
      }),
    ).pipe(Effect.mapError(explained))

  return Stream.mapEffect(Stream.fromIterable(shards), (shard) =>
    Effect.raceFirst(resultOf(shard), whileStaffed(client, taskQueue)),
  )
}
