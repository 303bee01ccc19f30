import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { randomBytes } from "node:crypto"
import { decisionJson } from "../../kernel/judge/declared.ts"
import type { Unanswered } from "../../kernel/model/answer.ts"
import type { Header } from "../../kernel/model/exchange.ts"
import { messageOf } from "../../kernel/model/failure.ts"
import type { RawResponse } from "../../kernel/model/raw.ts"
import { targetDown } from "../../kernel/model/unverifiable.ts"
import type { Target, TargetDown } from "../../kernel/services/lab.ts"
import type { Send } from "../../kernel/services/replayer.ts"
import { withoutValues } from "./discreet.ts"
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
): Effect.Effect<Send, TargetDown, Scope.Scope> =>
  Effect.gen(function* () {
    const thread = yield* Effect.acquireRelease(
      Effect.sync(() => new DecisionThread(root, file, target.unit.adapterSettings[target.side])),
      (started) => Effect.sync(() => started.close()),
    )
    const { problem, thrown } = yield* Effect.promise(() => thread.loaded)
    if (problem !== undefined) {
      const detail = thrown === undefined ? `${file} ${problem}.` : `${file} ${problem}: ${thrown}`
      return yield* targetDown(target.side, { detail, remedy: `Mend ${file}, then run the command again.` })
    }
    const mark = randomBytes(4).toString("hex")
    const unanswered = (what: string): Unanswered => ({ failure: "unreachable", detail: `${file} ${what}` })
    const answerTo = (event: string, reply: WorkerReply): RawResponse | Unanswered => {
      const failed = (what: string, why?: string): Unanswered =>
        unanswered(why === undefined ? what : `${what}: ${withoutValues(why, event)}`)
      if (reply.problem !== undefined) return failed(reply.problem, reply.thrown)
      try {
        const json = decisionJson(effectsOf(reply.result))
        const body = reply.read !== undefined && target.side === "legacy" ? confessed(json, reply.read, mark) : json
        return { status: 200, headers: HEADERS, body: Buffer.from(body) }
      } catch (cause) {
        return failed("gave a malformed result", messageOf(cause))
      }
    }
    return async ({ method, body }) => {
      if (method !== "DECIDE") return unanswered("is decision logic, and takes only the events of an NDJSON corpus")
      const event = body.toString()
      return answerTo(event, await thread.ask(event))
    }
  })
