import * as Effect from "effect/Effect"
import { remedyOf } from "../../kernel/model/reason.ts"
import { LabBootFailed, obstacleOf } from "../../kernel/model/unverifiable.ts"
import { exitCodeOf } from "../../kernel/model/verdict.ts"
import { logPath } from "../../lab/runtime/stack/service.ts"
import type { State } from "../../lab/runtime/stack/state.ts"
import type { Outcome } from "../frame/command.ts"

/** A lab that cannot be used exits as a verify on it would, so `lab status` can gate a script. */
export const NOT_READY = exitCodeOf({ verdict: "UNVERIFIABLE", unverifiableReason: "LAB_BOOT_FAILED" })

export const failed = (stack: string, error: LabBootFailed, more: object = {}): Outcome => {
  const obstacle = obstacleOf(error)
  const { reason, detail } = obstacle
  return {
    json: { stack, status: "FAILED", unverifiableReason: reason, detail, remedy: remedyOf(obstacle), ...more },
    text: `FAILED ${stack} (${reason}): ${detail}\n${remedyOf(obstacle)}`,
    exitCode: NOT_READY,
  }
}

/** The status line comes first, whatever went wrong with the lab. */
export const orFailed =
  (stack: string) =>
  <E, R>(work: Effect.Effect<Outcome, E | LabBootFailed, R>): Effect.Effect<Outcome, E, R> =>
    Effect.catchAll(work, (error) =>
      error instanceof LabBootFailed ? Effect.succeed(failed(stack, error)) : Effect.fail(error),
    )

export const down = (stack: string): Outcome => ({
  json: { stack, status: "DOWN" },
  text: `DOWN ${stack}\nBoot it with \`harness lab up ${stack}\`, or let \`harness verify\` do so.`,
})

export const outcomeOf = (stack: string, state: State | undefined): Outcome => {
  if (state === undefined) return { ...down(stack), exitCode: NOT_READY }
  const known = { digest: state.digest, pid: state.alive ? state.pid : null, log: logPath(stack) }
  switch (state.status) {
    case "FAILED":
      return failed(stack, new LabBootFailed(state), known)
    case "BOOTING":
      return {
        json: { stack, status: "BOOTING", service: state.service ?? null, ...known },
        text: `BOOTING ${stack}: starting ${state.service ?? "its sandbox"}\n\`harness lab up ${stack}\` waits for it.`,
        exitCode: NOT_READY,
      }
    case "READY": {
      const { instance, startedAt, durationMs } = state.booted
      const rows = [...Object.entries(instance.addresses), ["digest", state.digest], ["log", known.log]] as const
      const width = Math.max(...rows.map(([name]) => name.length))
      return {
        json: { stack, status: "READY", startedAt, durationMs, addresses: instance.addresses, ...known },
        text: [
          `READY ${stack} (booted in ${(durationMs / 1000).toFixed(1)} s)`,
          ...rows.map(([name, value]) => `  ${name.padEnd(width)}  ${value}`),
          `\`harness record\` and \`harness verify\` now use it. Stop it with \`harness lab down ${stack}\`.`,
        ].join("\n"),
      }
    }
  }
}
