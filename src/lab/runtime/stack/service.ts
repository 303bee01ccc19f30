import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import { type Argv, finish, type Running } from "../child.ts"
import { type Probe, untilHealthy } from "../health.ts"
import { freePort, LOOPBACK } from "../ports.ts"
import { lastWords, type Redact } from "../redact.ts"
import { type Instance, probeOf, startIn } from "./instance.ts"
import { forward } from "./relays.ts"
import type { Stack } from "./stack.ts"

/** A boot under way. */
export interface Booting {
  readonly stack: Stack
  readonly instance: Instance
  readonly redact: Redact
  /** Every command so far, for the log. */
  readonly chatter: Array<{ readonly title: string; readonly running: Running }>
}

export const logPath = (stack: string): string => `.harness/labs/${stack}/boot.log`

/** Sets a service up, starts it, waits until it is healthy, and seeds it. */
export const bootService = (
  { stack, instance, redact, chatter }: Booting,
  name: string,
): Effect.Effect<Running, LabBootFailed, Scope.Scope> =>
  Effect.gen(function* () {
    const { setup, command, port, seed, bootTimeoutMs } = stack.manifest.services[name]!
    const failed = (what: string, output: string): LabBootFailed =>
      new LabBootFailed({
        detail: `In the lab ${stack.name}, ${what}.${lastWords(redact(output))}`,
        remedy: `Read ${logPath(stack.name)}, mend the lab, then run \`harness lab up ${stack.name}\`.`,
      })
    const start = (title: string, argv: Argv): ReturnType<typeof startIn> =>
      Effect.tap(startIn(stack, instance, name, argv), (running) => void chatter.push({ title, running }))
    const runAll = (step: string, commands: ReadonlyArray<Argv>): Effect.Effect<unknown, LabBootFailed> =>
      Effect.forEach(commands, (argv) =>
        Effect.flatMap(finish(start(`${name} ${step}: ${argv[0]}`, argv), bootTimeoutMs), ({ code, how, output }) =>
          code === 0 ? Effect.void : failed(`the ${step} of ${name} (${argv[0]}) ${how}`, output),
        ),
      )

    const chosen = port === "free" ? yield* freePort : typeof port === "number" ? port : undefined
    if (chosen !== undefined) instance.inside[name] = `${LOOPBACK}:${chosen}`
    yield* runAll("setup", setup)
    const running = yield* start(name, command)
    const waitFor = (probe: Probe): Effect.Effect<void, LabBootFailed> =>
      Effect.mapError(untilHealthy(probe, bootTimeoutMs, running), (why) => failed(`${name} ${why}`, running.output()))

    if (typeof port === "object") {
      // Whole lines only, since the last one may stop in the middle of the number.
      const announced = (): string | undefined =>
        new RegExp(port.announced).exec(running.output().replace(/[^\n]*$/, ""))?.[1]
      yield* waitFor(Effect.suspend(() => (announced() ? Effect.void : Effect.fail("it announced no port"))))
      instance.inside[name] = `${LOOPBACK}:${announced()}`
    }
    if (port !== undefined) {
      yield* forward(stack, instance, name, typeof port === "number" ? 0 : Number(instance.inside[name]!.split(":")[1]))
    }
    yield* waitFor(probeOf(stack, instance, name))
    yield* runAll("seed", seed)
    return running
  })
