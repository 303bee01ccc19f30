import type { Unanswered } from "../model/answer.ts"
import type { Send } from "../services/replayer.ts"

export interface Breaker {
  readonly send: Send
  /** The failure that every request now gets, once the target has been given up on. */
  readonly gaveUp: () => Unanswered | undefined
}

const MOST_IN_A_ROW = 100

/** Gives up on a target that has stopped answering, so that a large set does not wait out a time-out for each fixture. */
export const withBreaker = (
  send: Send,
  limits: { readonly concurrency: number; readonly timeoutMs: number },
): Breaker => {
  const waiting = new Set<(answer: Unanswered) => void>()
  let inARow = 0
  let lastAnswered = performance.now()
  let gaveUp: Unanswered | undefined

  const count = (answer: Awaited<ReturnType<Send>>): void => {
    if (!("failure" in answer) || answer.failure !== "unreachable") {
      inARow = 0
      lastAnswered = performance.now()
      return
    }
    const isSilent =
      ++inARow >= Math.max(limits.concurrency, 3) && performance.now() - lastAnswered >= limits.timeoutMs * 0.9
    if (!isSilent && inARow < MOST_IN_A_ROW) return
    gaveUp ??= answer
    for (const resolve of waiting) resolve(gaveUp)
  }

  return {
    gaveUp: () => gaveUp,
    send: (request) =>
      new Promise((resolve, reject) => {
        if (gaveUp !== undefined) return resolve(gaveUp)
        waiting.add(resolve)
        send(request).then((answer) => {
          waiting.delete(resolve)
          resolve(answer)
          count(answer)
        }, reject)
      }),
  }
}
