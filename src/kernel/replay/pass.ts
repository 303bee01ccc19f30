import * as Effect from "effect/Effect"
import { ERASED } from "../judge/unanswered.ts"
import { isAnswered, type Unanswered } from "../model/answer.ts"
import { isWrite } from "../model/exchange.ts"
import type { TapUnavailable } from "../model/unverifiable.ts"
import { concurrently } from "./concurrently.ts"
import type { Driver } from "./driver.ts"
import { inBatches } from "./batches.ts"
import type { Planned } from "./plan.ts"
import type { Played, Player } from "./player.ts"
import type { PlannedSegment } from "./segments.ts"

/** Plays the next segment against one side. */
export type Pass = (steps: PlannedSegment["steps"]) => Effect.Effect<ReadonlyArray<Played>, TapUnavailable>

/** For a side that cannot be asked at all. */
export const unansweredPass =
  (answer: Unanswered): Pass =>
  (steps) =>
    Effect.succeed(steps.map(() => ({ answer })))

/** Reads, several at a time. One that takes a value from an earlier one waits for it. */
export const concurrentPass =
  (driver: Driver, player: Player): Pass =>
  (steps) =>
    Effect.promise(async () => {
      const played: Array<Played> = steps.map(() => ({ answer: ERASED }))
      const done: Array<Promise<void>> = []
      const answered = inBatches<() => void>((conclude) => conclude())
      const play = async (at: number): Promise<void> => {
        const step = steps[at]
        if (step === undefined) return
        if (step.needs !== undefined) {
          for (const { position } of step.needs.values()) await done[at - (step.position - position)]
          answered.flush()
        }
        const outgoing = player.prepare(step)
        if ("failure" in outgoing) return void (played[at] = player.fail(step, outgoing))
        const response = await driver.send(outgoing.request)
        answered.add(
          () => (played[at] = player.conclude(step, outgoing, "failure" in response ? response : { response })),
          "failure" in response ? 0 : response.body.length,
        )
      }
      const { concurrency } = driver.target.unit.adapterSettings[driver.target.side]
      await concurrently(steps.length, concurrency, (at) => (done[at] = play(at)))
      answered.flush()
      return played
    })

const WITHHELD: Unanswered = {
  failure: "write-withheld",
  detail: "The set holds writes, and the unit does not allow them.",
}

/** Plays one step with its effects. */
export const playStep = (
  driver: Driver,
  player: Player,
  step: Planned,
  isLast: boolean,
): Effect.Effect<Played, TapUnavailable> =>
  Effect.gen(function* () {
    const outgoing = player.prepare(step)
    if ("failure" in outgoing) return player.fail(step, outgoing)
    const raw = yield* driver.perform(outgoing.request, {
      status: step.fixture.observed.response.status,
      effects: step.fixture.observed.effects ?? [],
      answers: step.answers,
    })
    return player.conclude(step, outgoing, isLast && !("failure" in raw) ? yield* driver.drainInto(raw) : raw)
  })

/** One step at a time, in recorded order. Once a write is lost the target's state is unknown, so the rest is not sent. */
export const orderedPass = (
  driver: Driver,
  player: Player,
  set: { readonly count: number; readonly writes: number },
): Pass => {
  let lost: Played | undefined
  return (steps) =>
    Effect.forEach(steps, (step) => {
      if (step === undefined) return Effect.succeed(set.writes > 0 ? (lost ??= { answer: ERASED }) : { answer: ERASED })
      const writes = isWrite(step.request)
      if (writes && !driver.target.unit.settings.mutations) lost ??= { answer: WITHHELD }
      if (lost !== undefined) return Effect.succeed(lost)
      return Effect.tap(playStep(driver, player, step, step.position === set.count - 1), (played) => {
        if (writes && !isAnswered(played.answer)) lost = played
      })
    })
}
