import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Side } from "../../kernel/model/exchange.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import { targetDown } from "../../kernel/model/unverifiable.ts"
import type { Target, TargetDown } from "../../kernel/services/lab.ts"
import { finish, type Finished, type Running } from "./child.ts"

/** One run of a command. Its `output` is masked and cut down to a sentence. */
export type Run = Effect.Effect<Finished>

/** `quote` is asked only when the command fails. */
export const runOf = (
  start: Effect.Effect<Running, never, Scope.Scope>,
  timeoutMs: number,
  quote: (output: string) => Effect.Effect<string>,
): Run =>
  Effect.flatMap(finish(start, timeoutMs), (end) =>
    Effect.map(end.code === 0 ? Effect.succeed("") : quote(end.output), (output) => ({ ...end, output })),
  )

/** A target's reset and jobs, from the runs that stand for them. */
export const hooksOf = (
  side: Side,
  reset: ReadonlyArray<Run>,
  jobs: ReadonlyMap<string, Run>,
): Pick<Target, "reset" | "runJob"> => {
  const failed = (what: string, { how, output }: Finished): TargetDown =>
    targetDown(side, {
      detail: `The ${side}'s ${what} ${how}.${output}`,
      remedy: "Mend it, or raise the target's `timeoutMs`, then run the command again.",
    })
  const mustPass = (run: Run): Effect.Effect<void, TargetDown> =>
    Effect.flatMap(run, (end) => (end.code === 0 ? Effect.void : Effect.fail(failed("reset command", end))))
  return {
    ...(reset.length === 0 ? {} : { reset: Effect.forEach(reset, mustPass, { discard: true }) }),
    runJob: (name) =>
      Effect.gen(function* () {
        const run = jobs.get(name)
        if (run === undefined) {
          return yield* targetDown(side, {
            detail: `The ${side} has no job ${JSON.stringify(name)}.`,
            remedy: `${suggest(name, [...jobs.keys()])} Declare it under \`${side}.jobs\` in harness.config.ts.`,
          })
        }
        const end = yield* run
        // A job that never ran, or never ended, has no exit code of its own to compare.
        if (end.timedOut || end.code === 127) return yield* failed(`job ${name}`, end)
        if (end.code !== 0) yield* Effect.log(`The ${side}'s job ${name} ${end.how}.${end.output}`)
        return end.code
      }),
  }
}

/** How a program learns where a lab's services are. */
export const addressVariables = (addresses: Readonly<Record<string, string>>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(addresses).map(([name, at]) => [`LAB_ADDRESS_${name.toUpperCase().replace(/\W/g, "_")}`, at]),
  )
