import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Runtime from "effect/Runtime"
import { fileURLToPath } from "node:url"
import type { Failure } from "../../kernel/model/failure.ts"
import type { Services } from "../../kernel/services/all.ts"
import type { AnswerDrop } from "../../kernel/services/runner.ts"
import { connect } from "./connection.ts"
import type { Activities } from "./protocol.ts"
import { optional, taskQueueOf, temporal, type TemporalSettings } from "./sdk.ts"
import { replayShard } from "./shard.ts"

const HEARTBEAT_MS = 2000

/** Takes shards, one at a time, until `stopped` settles. Gives how many it finished. */
export const work = (
  settings: TemporalSettings,
  drop: AnswerDrop,
  stopped: Promise<void>,
): Effect.Effect<number, Failure, Services> =>
  Effect.gen(function* () {
    const sdk = yield* optional(() => import("@temporalio/worker"))
    const { ApplicationFailure, Context } = yield* optional(() => import("@temporalio/activity"))
    const runPromise = Runtime.runPromise(yield* Effect.runtime<Services>())
    let finished = 0

    const activities: Activities = {
      replayShard: async (job, shard) => {
        const context = Context.current()
        const beating = setInterval(() => context.heartbeat(), HEARTBEAT_MS)
        const result = await runPromise(Effect.either(replayShard(drop, job, shard)), {
          signal: context.cancellationSignal,
        }).finally(() => clearInterval(beating))
        if (Either.isRight(result)) return (finished++, result.right)
        // A store may come back. Another configuration will not.
        throw ApplicationFailure.create({
          message: result.left.message,
          nonRetryable: result.left._tag === "InvalidInput",
        })
      },
    }

    // The command frame owns signals, and stdout belongs to the result.
    sdk.Runtime.install({
      logger: new sdk.DefaultLogger("ERROR"),
      shutdownSignals: [],
      telemetryOptions: { logging: { forward: {}, filter: { core: "ERROR", other: "ERROR" } } },
    })
    const connection = yield* connect(settings, sdk.NativeConnection)
    // A worker that cannot reach the bucket would fail every shard. This also loads its SDK ahead of the first.
    yield* Effect.scoped(drop.open)
    const taskQueue = taskQueueOf(settings)
    const worker = yield* temporal("start the worker", () =>
      sdk.Worker.create({
        connection,
        namespace: settings.namespace,
        taskQueue,
        activities,
        workflowsPath: fileURLToPath(new URL("workflow.js", import.meta.url)),
        // Each shard already uses the concurrency that the targets are configured to bear.
        maxConcurrentActivityTaskExecutions: 1,
        maxHeartbeatThrottleInterval: HEARTBEAT_MS,
        shutdownGraceTime: "30 seconds",
      }),
    )
    yield* Effect.log(`Taking shards from the task queue ${taskQueue} until Ctrl-C.`)
    yield* temporal("keep the worker running", () => worker.runUntil(stopped))
    return finished
  }).pipe(Effect.scoped)
