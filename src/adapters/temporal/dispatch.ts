import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { connect } from "./connection.ts"
import type { Plan, ShardResult, StillWaiting } from "./protocol.ts"
import { resultsOf } from "./results.ts"
import { optional, taskQueueOf, temporal, type TemporalSettings } from "./sdk.ts"

/** A Temporal that is down must not hold up the exit. */
const STOP_WITHIN_MS = 3000

/** Temporal runs one workflow of an id at a time, which keeps two runs of a scenario from mixing their writes. */
const workflowIdOf = ({ job, mayRetry }: Plan, taskQueue: string): string =>
  [taskQueue, job.adapter, job.unit, mayRetry ? job.runId : "scenario"].join("/")

/** Runs a plan's workflow, and gives each shard's result in order. The workflow ends with the stream. */
export const dispatch = (settings: TemporalSettings, plan: Plan): Stream.Stream<ShardResult, Failure, Workspace> =>
  Effect.gen(function* () {
    const sdk = yield* optional(() => import("@temporalio/client"))
    const client = new sdk.Client({
      connection: yield* connect(settings, sdk.Connection),
      namespace: settings.namespace,
    })
    const taskQueue = taskQueueOf(settings)
    const workflowId = workflowIdOf(plan, taskQueue)
    const options = { taskQueue, workflowId, workflowExecutionTimeout: "24 hours" } as const
    const handle = yield* temporal("start the workflow", () =>
      client.workflow.start("replayShards", { ...options, args: [plan] }),
    ).pipe(
      Effect.mapError((error) =>
        error.cause instanceof sdk.WorkflowExecutionAlreadyStartedError
          ? new InvalidInput({
              problem: `The workers are running this scenario for another verify, as the workflow ${workflowId}.`,
              next: "Wait for it, then run the command again. That of a killed verify ends within a minute.",
            })
          : error,
      ),
      // Temporal refuses to stop a workflow that has ended, which is as good.
      Effect.acquireRelease((started) =>
        Effect.ignore(
          temporal("stop the workflow", () =>
            client.withDeadline(Date.now() + STOP_WITHIN_MS, () => started.terminate()),
          ),
        ),
      ),
    )
    yield* temporal("signal the workflow", () => handle.signal("stillWaiting" satisfies StillWaiting)).pipe(
      Effect.ignore,
      Effect.delay(plan.patienceMs / 3),
      Effect.forever,
      Effect.forkScoped,
    )
    return resultsOf(client, handle, taskQueue, plan.shards)
  }).pipe(Stream.unwrapScoped)
