import type { Client } from "@temporalio/client"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import type { Plan, ShardResult } from "./protocol.ts"
import { optional, taskQueueOf, temporal, type TemporalSettings } from "./sdk.ts"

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

/** Runs a plan's workflow to its end. A run that is interrupted or fails takes its workflow with it. */
export const dispatch = (settings: TemporalSettings, plan: Plan): Effect.Effect<ReadonlyArray<ShardResult>, Failure> =>
  Effect.gen(function* () {
    const sdk = yield* optional(() => import("@temporalio/client"))
    const { address, namespace } = settings
    const connection = yield* Effect.acquireRelease(
      temporal(`reach Temporal at ${address}`, () => sdk.Connection.connect({ address })),
      (open) => Effect.promise(() => open.close()),
    )
    const client = new sdk.Client({ connection, namespace })
    const taskQueue = taskQueueOf(settings)
    const workflowId = `verify-${plan.job.adapter}-${plan.job.unit}-${plan.job.runId}`
    const options = { taskQueue, workflowId, workflowExecutionTimeout: "24 hours" } as const
    const handle = yield* Effect.acquireRelease(
      temporal("start the workflow", () => client.workflow.start("replayShards", { ...options, args: [plan] })),
      (started, exit) =>
        exit._tag === "Success" ? Effect.void : Effect.ignore(temporal("stop the workflow", () => started.terminate())),
    )
    const results = temporal("replay on the workers", () => handle.result() as Promise<Array<ShardResult>>)
    return yield* Effect.raceFirst(results, whileStaffed(client, taskQueue))
  }).pipe(Effect.scoped)
