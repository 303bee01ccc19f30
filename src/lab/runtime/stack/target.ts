import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Side } from "../../../kernel/model/exchange.ts"
import type { Failure } from "../../../kernel/model/failure.ts"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import type { Target } from "../../../kernel/services/lab.ts"
import { Masker } from "../../../kernel/services/masker.ts"
import { Workspace } from "../../../kernel/services/workspace.ts"
import type { Unit } from "../../../kernel/settings/unit.ts"
import { type Argv, finish } from "../child.ts"
import type { Cache } from "../engines/runtimes.ts"
import { hooksOf, type Run, runOf } from "../hooks.ts"
import { quoted } from "../redact.ts"
import { boot, type Booted, type BootNeeds } from "./boot.ts"
import { engineOf, socketOf, startIn } from "./instance.ts"
import { frontOf } from "./manifest.ts"
import { lineOf } from "./pins.ts"
import { loadStack, type Stack } from "./stack.ts"
import { settledState } from "./state.ts"
import { confirmed } from "./status.ts"

/** A lab that is ready for use. */
export interface OpenLab {
  readonly addresses: Target["addresses"]
  readonly manifest: unknown
  readonly target: (unit: Unit, side: Side) => Target
}

/** The lab that is up, or else an instance of this run's own, which no other run can take away. */
const reuseOrBoot = (
  stack: Stack,
  cache: Cache | undefined,
): Effect.Effect<Booted & { readonly reused: boolean }, LabBootFailed | Failure, BootNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const state = cache === undefined ? yield* confirmed(stack, yield* settledState(stack.name)) : undefined
    if (state?.status === "READY") return { ...state.booted, reused: true }
    if (state?.status === "FAILED" && state.alive) {
      return yield* new LabBootFailed({ detail: state.detail, ...(state.remedy ? { remedy: state.remedy } : {}) })
    }
    const onService = (name: string): Effect.Effect<void> => Effect.log(`Lab ${stack.name}: starting ${name}`)
    const { booted, loss } = yield* boot(stack, { cache, onService })
    yield* Effect.forkScoped(Effect.interruptible(Effect.flatMap(loss, ({ detail }) => Effect.log(detail))))
    return { ...booted, reused: false }
  })

/** With a `cache`, the lab is booted from that cache's runtimes, even if one is up. */
export const openLab = (
  name: string,
  cache?: Cache,
): Effect.Effect<OpenLab, LabBootFailed | Failure, BootNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const masker = yield* Masker
    const stack = yield* loadStack((yield* Workspace).root, name)
    const { instance, hostPackages, ...timing } = yield* reuseOrBoot(stack, cache)
    const { addresses } = instance
    const services = Object.entries(stack.manifest.services)
    const front = frontOf(stack.manifest)
    const manifest = {
      kind: "lab",
      stack: name,
      digest: stack.digest,
      engine: engineOf(stack).name,
      boot: { result: "READY", ...timing },
      runtimes: Object.fromEntries(stack.runtimes.map((runtime) => [runtime.name, runtime.pins.map(lineOf)])),
      hostPackages,
      services: Object.fromEntries(services.map(([key, { image, command }]) => [key, { image, program: command[0] }])),
      bridges: Object.keys(stack.manifest.bridges),
      files: stack.files,
    }
    // The credentials are kept nowhere but inside, so they are fetched for as long as it takes to strike them out.
    const credentials = Effect.forEach(stack.manifest.credentials, (variable) =>
      Effect.map(finish(startIn(stack, instance, front, ["printenv", variable]), 10_000), ({ output }) => output),
    )
    const said = (output: string): Effect.Effect<string> =>
      Effect.flatMap(credentials, (values) => quoted(masker, values, output))
    const target = (unit: Unit, side: Side): Target => {
      const { reset, jobs = {}, timeoutMs } = unit.adapterSettings[side]
      const runIn = (service: string, argv: Argv): Run =>
        runOf(startIn(stack, instance, service, argv), timeoutMs, said)
      const resets =
        reset === undefined
          ? services.flatMap(([service, own]) => own.reset.map((argv) => runIn(service, argv)))
          : "command" in reset
            ? [runIn(front, reset.command)]
            : []
      const allJobs = [...services, [front, { jobs }] as const].flatMap(([service, own]) =>
        Object.entries(own.jobs).map(([job, argv]) => [job, runIn(service, argv)] as const),
      )
      const place = { url: `http://${addresses[front]}`, socketPath: socketOf(instance, front) }
      return { unit, side, ...place, addresses, manifest, ...hooksOf(side, resets, new Map(allJobs)) }
    }
    return { addresses, manifest, target }
  })
