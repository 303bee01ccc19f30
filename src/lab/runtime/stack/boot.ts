import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { randomBytes } from "node:crypto"
import { mkdir, writeFile } from "node:fs/promises"
import path from "node:path"
import type { StorageFailed } from "../../../kernel/model/failure.ts"
import { storage } from "../../../kernel/model/storage.ts"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import { Masker } from "../../../kernel/services/masker.ts"
import { WorkLedger } from "../../../kernel/services/work-ledger.ts"
import { Workspace } from "../../../kernel/services/workspace.ts"
import type { Running } from "../child.ts"
import type { Cache } from "../engines/runtimes.ts"
import { lastWords, redactor } from "../redact.ts"
import { engineOf, type Instance, makeInstance } from "./instance.ts"
import { bridge } from "./relays.ts"
import { type Booting, bootService, logPath } from "./service.ts"
import type { Stack } from "./stack.ts"

export type BootNeeds = Workspace | Masker | WorkLedger

/** A lab whose every service is healthy and seeded. */
export interface Booted {
  readonly instance: Instance
  readonly startedAt: string
  readonly durationMs: number
  /** The versions of what it borrowed from this machine. */
  readonly hostPackages: Readonly<Record<string, string>>
}

export interface BootOptions {
  readonly cache?: Cache | undefined
  readonly onService: (name: string) => Effect.Effect<void, StorageFailed>
}

const writeLog = ({ stack, chatter, redact }: Booting): Effect.Effect<void, StorageFailed, Workspace> =>
  Effect.gen(function* () {
    const file = path.join(yield* (yield* Workspace).local, "..", logPath(stack.name))
    const text = chatter.map(({ title, running }) => `--- ${title}\n${redact(running.output())}\n`).join("")
    yield* storage(`write ${file}`, async () => {
      await mkdir(path.dirname(file), { recursive: true })
      await writeFile(file, text)
    })
  })

/** Settles with the first service that ends. */
const firstLoss = ({ stack, redact }: Booting, services: ReadonlyMap<string, Running>): Effect.Effect<LabBootFailed> =>
  Effect.promise(() =>
    Promise.race([...services].map(async ([name, running]) => ({ name, running, ...(await running.ended) }))),
  ).pipe(
    Effect.map(
      ({ name, running, how }) =>
        new LabBootFailed({
          detail: `In the lab ${stack.name}, ${name} ${how} after it was ready.${lastWords(redact(running.output()))}`,
          remedy: `Boot it again with \`harness lab up ${stack.name}\`.`,
        }),
    ),
  )

/** Boots an instance that ends with the scope, and tells the work-ledger how it went. */
export const boot = (
  stack: Stack,
  { cache, onService }: BootOptions,
): Effect.Effect<
  { readonly booted: Booted; readonly loss: Effect.Effect<LabBootFailed> },
  LabBootFailed | StorageFailed,
  BootNeeds | Scope.Scope
> =>
  Effect.gen(function* () {
    const began = yield* Clock.currentTimeMillis
    const workLedger = yield* WorkLedger
    // The boot stands in lab-manifest.json too, and a verdict that the work-ledger refuses still leaves its bundle.
    const record = (result: "READY" | "FAILED"): Effect.Effect<number> =>
      Effect.tap(
        Effect.map(Clock.currentTimeMillis, (now) => now - began),
        (durationMs) =>
          Effect.catchTag(
            workLedger.append({ type: "lab-boot", stack: stack.name, result, durationMs, digest: stack.digest }),
            "WorkLedgerUnavailable",
            ({ detail }) => Effect.log(`The work-ledger did not take this boot: ${detail}`),
          ),
      )
    const credentials = Object.fromEntries(
      stack.manifest.credentials.map((name) => [name, process.env[name] ?? randomBytes(16).toString("hex")]),
    )
    const instance = yield* makeInstance(stack)
    const redact = yield* redactor(yield* Masker, Object.values(credentials))
    const booting: Booting = { stack, instance, redact, chatter: [] }
    const services = new Map<string, Running>()
    const loss = Effect.suspend(() => firstLoss(booting, services))

    const hostPackages = yield* Effect.gen(function* () {
      const borrowed = yield* engineOf(stack, cache).open(instance.folder, credentials)
      for (const [name, port] of Object.entries(stack.manifest.bridges)) yield* bridge(stack, instance, name, port)
      for (const name of Object.keys(stack.manifest.services)) {
        yield* onService(name)
        // An earlier service that dies meanwhile is the cause, whatever this one goes on to say.
        services.set(name, yield* Effect.raceFirst(bootService(booting, name), Effect.flatMap(loss, Effect.fail)))
      }
      return borrowed
    }).pipe(Effect.tapErrorTag("LabBootFailed", () => Effect.andThen(writeLog(booting), record("FAILED"))))
    yield* writeLog(booting)
    const durationMs = yield* record("READY")
    return { booted: { instance, startedAt: new Date(began).toISOString(), durationMs, hostPackages }, loss }
  })
