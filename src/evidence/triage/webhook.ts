import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { hashOfJson, hexOf } from "../../kernel/model/hash.ts"
import type { Question } from "../../kernel/model/question.ts"
import { reveal } from "../../kernel/settings/secret.ts"
import type { Settings } from "../../kernel/settings/settings.ts"

export type WebhookSettings = NonNullable<Settings["triage"]>

/** `problem` never holds the URL, which for many task systems is the secret. */
export class Undelivered extends Data.TaggedError("Undelivered")<{
  readonly problem: string
  /** Set when the task system answered. */
  readonly status?: number
}> {}

export type Send = (question: Question) => Effect.Effect<void, Undelivered>

/** The same for every try, from any process. A question that was decided and came back has a new one. */
export const idempotencyKey = ({ id, openedBy, decision }: Question): string =>
  `${id}-${hexOf(hashOfJson([openedBy, decision?.at ?? null])).slice(0, 16)}`

/** The task system, and not the question, is at fault. */
export const isPassing = ({ status }: Undelivered): boolean =>
  status === undefined || status >= 500 || [408, 409, 429].includes(status)

const post = (url: string, headers: Record<string, string>, question: Question): Effect.Effect<void, Undelivered> =>
  Effect.tryPromise({
    try: async (signal) => {
      const response = await fetch(url, {
        method: "POST",
        headers: { ...headers, "content-type": "application/json", "idempotency-key": idempotencyKey(question) },
        body: JSON.stringify({ version: 1, question }),
        redirect: "manual",
        signal,
      })
      await response.body?.cancel()
      return response.status
    },
    catch: (error) =>
      new Undelivered({
        problem: `it could not be reached (${(error as { cause?: { code?: string } }).cause?.code ?? "no request was sent"})`,
      }),
  }).pipe(
    Effect.timeoutFail({ duration: "15 seconds", onTimeout: () => new Undelivered({ problem: "it did not answer" }) }),
    Effect.filterOrFail(
      (status) => status < 300,
      (status) => new Undelivered({ problem: `it answered ${status}`, status }),
    ),
  )

/** Posts a question to the task system, with up to three tries. */
export const webhook = (settings: WebhookSettings): Effect.Effect<Send, InvalidInput> =>
  Effect.gen(function* () {
    const url = (yield* reveal(settings.webhook)).trim()
    if (!URL.canParse(url) || !/^https?:\/\/[^/@]+(\/|\?|$)/i.test(url)) {
      return yield* new InvalidInput({
        problem: "`triage.webhook` is not an http(s) URL without a user name.",
        next: "Mend it in harness.config.ts. A bearer token goes in `triage.token`.",
      })
    }
    const token = settings.token === undefined ? undefined : (yield* reveal(settings.token)).trim()
    const headers: Record<string, string> = token === undefined ? {} : { authorization: `Bearer ${token}` }
    return (question) =>
      Effect.retry(post(url, headers, question), {
        while: isPassing,
        times: 2,
        schedule: Schedule.jittered(Schedule.exponential("100 millis")),
      })
  })
