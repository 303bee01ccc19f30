import * as Effect from "effect/Effect"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import type { Question, TriageDecision } from "../../kernel/model/question.ts"
import { WorkLedger } from "../../kernel/services/work-ledger.ts"

/** Logs a decision on a question. It changes no verdict. Gives the question as it stood before. */
export const decide = (
  id: string,
  ruling: { readonly decision: TriageDecision; readonly reason: string; readonly author: string },
): Effect.Effect<Question, Failure, WorkLedger> =>
  Effect.gen(function* () {
    if (ruling.reason.trim() === "") {
      return yield* new InvalidInput({ problem: "A decision needs a reason.", next: "Give one with --reason." })
    }
    const work = yield* WorkLedger
    const [question] = (yield* work.questions({ id })).items
    if (question === undefined) {
      return yield* new InvalidInput({
        problem: `There is no question ${JSON.stringify(id)}.`,
        next: "`harness triage list` shows their ids.",
      })
    }
    const { adapter, unit } = question
    yield* work.append({ type: "triage-decision", adapter, unit, questionId: id, ...ruling })
    return question
  })
