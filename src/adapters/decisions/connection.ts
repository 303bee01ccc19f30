import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { randomBytes } from "node:crypto"
import { decisionJson } from "../../kernel/judge/declared.ts"
import type { Unanswered } from "../../kernel/model/answer.ts"
import type { Header } from "../../kernel/model/exchange.ts"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"
import type { RawResponse } from "../../kernel/model/raw.ts"
import type { Target } from "../../kernel/services/lab.ts"
import type { Send } from "../../kernel/services/replayer.ts"
import { effectsOf } from "./result.ts"
import { DecisionThread } from "./thread.ts"
import type { WorkerReply } from "./worker.ts"

const HEADERS: ReadonlyArray<Header> = [["content-type", "application/json"]]

/**
 * Logic that reads the clock may well answer alike twice in one day. So the old side's answer names what it read, with
 * a mark that no other run has, and the self-check fails at that field.
 */
const confessed = (json: string, read: string, mark: string): string =>
  `${json.slice(0, -1)},"impure":${JSON.stringify(`reads ${read} (run ${mark})`)}}`

export const connectDecisions = (
  root: string,
  file: string,
  target: Target,
): Effect.Effect<Send, InvalidInput, Scope.Scope> =>
  Effect.gen(function* () {
    const thread = yield* Effect.acquireRelease(
      Effect.sync(() => new DecisionThread(root, file, target.unit.adapterSettings[target.side])),
      (started) => Effect.sync(() => started.close()),
    )
    const { problem } = yield* Effect.promise(() => thread.loaded)
    if (problem !== undefined) {
      return yield* new InvalidInput({ problem: `${file} ${problem}`, next: "Mend it, then run the command again." })
    }
    const mark = randomBytes(4).toString("hex")
    const unanswered = (what: string): Unanswered => ({ failure: "unreachable", detail: `${file} ${what}` })
    const answerOf = ({ problem, result, read }: WorkerReply): RawResponse | Unanswered => {
      if (problem !== undefined) return unanswered(problem)
      try {
        const json = decisionJson(effectsOf(result))
        const body = read !== undefined && target.side === "legacy" ? confessed(json, read, mark) : json
        return { status: 200, headers: HEADERS, body: Buffer.from(body) }
      } catch (cause) {
        return unanswered(`gave a malformed result: ${messageOf(cause)}`)
      }
    }
    return (request) =>
      request.method === "DECIDE"
        ? thread.ask(request.body.toString()).then(answerOf)
        : Promise.resolve(unanswered("is decision logic, and takes only the events of an NDJSON corpus"))
  })
