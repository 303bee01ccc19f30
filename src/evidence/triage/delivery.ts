import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { InvalidInput, WorkLedgerUnavailable } from "../../kernel/model/failure.ts"
import type { Question } from "../../kernel/model/question.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { everyItem } from "../work-ledger/pages.ts"
import { type Undelivered, webhook, type WebhookSettings } from "./webhook.ts"

type Service = WorkLedger["Type"]

/** The longest that a verify waits for the task system. */
const PATIENCE = "2 seconds"

export interface Deliveries {
  readonly delivered: number
  /** Why the first question that still waits does. */
  readonly problem?: string
}

/**
 * Hands over every open question that the task system has not taken. The work-ledger is the outbox: a question waits
 * there until its delivery is logged, so a crash can repeat one but never lose one.
 */
export const deliver = (
  work: Service,
  settings: WebhookSettings,
): Effect.Effect<Deliveries, InvalidInput | WorkLedgerUnavailable> =>
  Effect.gen(function* () {
    const send = yield* webhook(settings)
    const result: { delivered: number; problem?: string } = { delivered: 0 }
    const note = ({ problem }: Undelivered): Effect.Effect<void> => Effect.sync(() => void (result.problem ??= problem))
    const handOver = (question: Question): Effect.Effect<unknown, Undelivered | WorkLedgerUnavailable> => {
      const { adapter, unit, id: questionId } = question
      return send(question).pipe(
        Effect.andThen(work.append({ type: "question-delivered", adapter, unit, questionId })),
        Effect.map(() => result.delivered++),
        // One that the task system refuses must not hold up the rest. Silence ends the round.
        Effect.catchTag("Undelivered", (error) => (error.status === undefined ? Effect.fail(error) : note(error))),
      )
    }
    yield* everyItem((paging) => work.questions({ ...paging, only: "undelivered" })).pipe(
      Stream.mapEffect(handOver, { concurrency: 4 }),
      Stream.runDrain,
      Effect.catchTag("Undelivered", note),
    )
    return result
  })

/** `deliver`, for when nobody is waiting on it: what goes wrong is only logged. */
export const tryDelivery = (
  work: Service,
  settings: WebhookSettings,
  patience: Duration.DurationInput,
): Effect.Effect<void> =>
  deliver(work, settings).pipe(
    Effect.match({ onSuccess: ({ problem }) => problem, onFailure: ({ message }) => message }),
    Effect.timeoutTo({ duration: patience, onSuccess: (problem) => problem, onTimeout: () => "it is taking too long" }),
    Effect.flatMap((problem) =>
      problem === undefined
        ? Effect.void
        : Effect.log(`Questions are waiting for the triage webhook: ${problem}\n\`harness triage send\` tries again.`),
    ),
  )

/** The service, delivering what waits after each verdict. */
export const withDelivery = (
  work: Service,
  settings: WebhookSettings,
  patience: Duration.DurationInput = PATIENCE,
): Service => ({
  ...work,
  append: (event) =>
    event.type === "verdict"
      ? Effect.tap(work.append(event), tryDelivery(work, settings, patience))
      : work.append(event),
})
