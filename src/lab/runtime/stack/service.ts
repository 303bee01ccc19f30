import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import { type Argv, finish, type Running } from "../child.ts"
import { type Probe, untilHealthy } from "../health.ts"
import { canListen, freePort, LOOPBACK } from "../ports.ts"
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

const PORT_TRIES = 10

/** The last line may stop in the middle of a number. */
const wholeLines = (output: string): string => output.slice(0, output.lastIndexOf("\n") + 1)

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
    const waitFor = (running: Running, probe: Probe): Effect.Effect<void, LabBootFailed> =>
      Effect.mapError(untilHealthy(probe, bootTimeoutMs, running), (why) => failed(`${name} ${why}`, running.output()))

    /** The service chooses its port blind to this machine's, so it starts over if that one is taken outside. */
    const startAnnouncing = (pattern: RegExp): Effect.Effect<Running, LabBootFailed, Scope.Scope> =>
      Effect.gen(function* () {
        for (let tries = 1; ; tries++) {
          const scope = yield* Effect.acquireRelease(Scope.make(), Scope.close)
          const running = yield* Scope.extend(start(name, command), scope)
          const announced = (): number => Number(pattern.exec(wholeLines(running.output()))?.[1])
          const isPort = (): boolean => announced() > 0 && announced() < 65_536
          yield* waitFor(
            running,
            Effect.suspend(() => (isPort() ? Effect.void : Effect.fail("it announced no port"))),
          )
          instance.inside[name] = `${LOOPBACK}:${announced()}`
          if (tries === PORT_TRIES || (yield* Effect.promise(() => canListen(announced())))) return running
          yield* Scope.close(scope, Exit.void)
        }
      })

    const running = yield* typeof port === "object" ? startAnnouncing(new RegExp(port.announced)) : start(name, command)
    if (port !== undefined) {
      yield* forward(stack, instance, name, typeof port === "number" ? 0 : Number(instance.inside[name]!.split(":")[1]))
    }
    yield* waitFor(running, probeOf(stack, instance, name))
    yield* runAll("seed", seed)
    return running
  })
