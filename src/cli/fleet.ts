import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { makeTemporalRunner } from "../adapters/temporal/runner.ts"
import type { TemporalSettings } from "../adapters/temporal/sdk.ts"
import { answerDrop } from "../evidence/bundle/answer-drop.ts"
import { sharedObjects } from "../evidence/objects/shared.ts"
import { InvalidInput } from "../kernel/model/failure.ts"
import { type AnswerDrop, Runner } from "../kernel/services/runner.ts"
import { Workspace } from "../kernel/services/workspace.ts"

interface Fleet {
  readonly temporal: TemporalSettings
  readonly drop: AnswerDrop
}

/** What a verify and its workers have in common. */
export const fleet: Effect.Effect<Fleet, InvalidInput, Workspace> = Effect.flatMap(Workspace, ({ settings }) => {
  const runs = sharedObjects(settings, "runs")
  return settings.runner !== undefined && runs !== undefined
    ? Effect.succeed({ temporal: settings.runner.temporal, drop: answerDrop(runs) })
    : new InvalidInput({
        problem:
          "Workers need both `runner.temporal` and `store.s3`: fixtures and answers pass through the shared store.",
        next: "Set both in harness.config.ts, as docs/fleet.md shows.",
      })
})

export const RunnerFleet = Layer.effect(
  Runner,
  Effect.flatMap(fleet, ({ temporal, drop }) => makeTemporalRunner(temporal, drop)),
)
