import * as Effect from "effect/Effect"
import { work } from "../adapters/temporal/worker.ts"
import { plural } from "../kernel/model/text.ts"
import { fleet } from "./fleet.ts"
import { command } from "./frame/command.ts"
import { claimSignals } from "./frame/signals.ts"
import { liveLayer } from "./services.ts"

export default command(
  "worker",
  { summary: "Takes shards of a verify from Temporal, until Ctrl-C.", example: "harness worker" },
  {},
  () =>
    Effect.gen(function* () {
      const { temporal, drop } = yield* fleet
      const shards = yield* work(temporal, drop, claimSignals())
      return {
        json: { shards },
        text: `Stopped after ${plural(shards, "shard")}.\nNext: harness worker starts it again.`,
      }
    }).pipe(Effect.provide(liveLayer())),
)
