import * as Effect from "effect/Effect"
import { untilHealthy } from "../health.ts"
import { probeOf } from "./instance.ts"
import type { Stack } from "./stack.ts"
import type { State } from "./state.ts"

/** A service that was healthy has this long to be so again. */
const RECHECK_MS = 30_000

/** READY holds only while the lab is what its manifest says, and every health check still passes. */
export const confirmed = (stack: Stack, state: State | undefined): Effect.Effect<State | undefined> => {
  if (state?.status !== "READY") return Effect.succeed(state)
  const { digest, pid, alive, booted } = state
  const remedy = `Boot it again with \`harness lab up ${stack.name}\`.`
  const failed = (detail: string): State => ({ status: "FAILED", detail, remedy, digest, pid, alive })
  if (digest !== stack.digest) return Effect.succeed(failed(`labs/${stack.name} has changed since the lab was booted.`))
  return Effect.forEach(
    Object.entries(stack.manifest.services),
    ([name, { bootTimeoutMs }]) =>
      Effect.mapError(untilHealthy(probeOf(stack, booted.instance, name), Math.min(bootTimeoutMs, RECHECK_MS)), (why) =>
        failed(`In the lab ${stack.name}, ${name} ${why}.`),
      ),
    { concurrency: "unbounded" },
  ).pipe(Effect.as(state), Effect.merge)
}
