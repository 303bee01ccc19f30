import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import path from "node:path"
import type { Side } from "../../kernel/model/exchange.ts"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"
import { targetDown } from "../../kernel/model/unverifiable.ts"
import type { Target, TargetDown } from "../../kernel/services/lab.ts"
import { Masker } from "../../kernel/services/masker.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { revealAll } from "../../kernel/settings/secret.ts"
import type { Unit } from "../../kernel/settings/unit.ts"
import { portOf } from "./url.ts"
import { type Argv, startQuiet } from "./child.ts"
import { pathAnswers, portIsOpen, untilHealthy } from "./health.ts"
import { addressVariables, hooksOf, type Run, runOf } from "./hooks.ts"
import { freePort, LOOPBACK } from "./ports.ts"
import { quoted } from "./redact.ts"

/** What a target takes from the lab that it `uses`. */
export type Borrowed = Pick<Target, "addresses" | "manifest">

const readCa = (root: string, side: Side, file: string): Effect.Effect<string, InvalidInput> => {
  const refusal = (why: string): InvalidInput =>
    new InvalidInput({
      problem: `\`${side}.ca\` names ${file}, which ${why}.`,
      next: "Point it at the CA's certificate in PEM, from the folder of harness.config.ts.",
    })
  return Effect.tryPromise({
    try: () => readFile(path.resolve(root, file), "utf8"),
    catch: (cause) => refusal(`cannot be read: ${messageOf(cause)}`),
  }).pipe(
    Effect.filterOrFail(
      (pem) => pem.includes("-----BEGIN CERTIFICATE-----"),
      () => refusal("holds no PEM certificate"),
    ),
  )
}

/** Configured ports of commands that may not be listening yet. */
const claimed = new Set<number>()

/** Holds a port for one command until the scope closes. False if another of this run has it. */
const claimPort = (port: number): Effect.Effect<boolean, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => !claimed.has(port) && claimed.add(port).has(port)),
    (mine) => Effect.sync(() => mine && claimed.delete(port)),
  )

/** Whatever answers before the command has started is not the command. */
const mustBeVacant = (side: Side, url: URL): Effect.Effect<void, TargetDown, Scope.Scope> =>
  Effect.gen(function* () {
    const taken =
      !(yield* claimPort(portOf(url))) || (yield* Effect.isSuccess(Effect.timeout(portIsOpen(url), "5 seconds")))
    if (!taken) return
    yield* targetDown(side, {
      detail: `Something else already has ${url.host}, where the ${side}'s command is to listen.`,
      remedy: `Stop it, or leave \`${side}.url\` out and have the command listen on PORT.`,
    })
  })

/** A side that runs outside any lab: at `configured`, or as a command that ends with the scope, or both. */
export const localTarget = (
  unit: Unit,
  side: Side,
  configured: URL | undefined,
  borrowed: Borrowed | undefined,
): Effect.Effect<Target, TargetDown | InvalidInput, Workspace | Masker | Scope.Scope> =>
  Effect.gen(function* () {
    const { root } = yield* Workspace
    const masker = yield* Masker
    const settings = unit.adapterSettings[side]
    const { command, health, reset, bootTimeoutMs } = settings
    const cwd = path.resolve(root, settings.cwd ?? ".")
    if (!existsSync(cwd)) {
      return yield* new InvalidInput({
        problem: `\`${side}.cwd\` names ${settings.cwd}, which does not exist.`,
        next: "Give it from the folder of harness.config.ts.",
      })
    }
    const ca = settings.ca === undefined ? undefined : yield* readCa(root, side, settings.ca)
    const address = configured ?? new URL(`http://${LOOPBACK}:${yield* freePort}`)
    const url = address.origin + address.pathname.replace(/\/+$/, "")
    const addresses = borrowed?.addresses ?? {}
    const given = yield* revealAll(settings.env)
    const options = { cwd, env: { ...addressVariables(addresses), ...given, PORT: String(portOf(address)) } }
    const credentials = Object.entries(given).flatMap(([name, value]) => (value === settings.env?.[name] ? [] : value))
    const said = (output: string): Effect.Effect<string> => quoted(masker, credentials, output)

    const probe =
      health === undefined
        ? portIsOpen(address)
        : pathAnswers({ url, path: health, ca, headers: yield* revealAll(settings.headers), below: 500 })
    if (command !== undefined) {
      if (configured !== undefined) yield* mustBeVacant(side, configured)
      const running = yield* startQuiet(command, options)
      const name = `The ${side}'s command (${command[0]})`
      yield* Effect.catchAll(untilHealthy(probe, bootTimeoutMs, running), (why) =>
        Effect.flatMap(said(running.output()), (words) =>
          Effect.fail(
            targetDown(side, {
              detail: `${name} ${why}.${words}`,
              remedy: `Have \`${side}.command\` stay in the foreground and listen on PORT within \`bootTimeoutMs\`.`,
            }),
          ),
        ),
      )
      yield* Effect.promise(() => running.ended).pipe(
        Effect.flatMap(({ how }) =>
          Effect.flatMap(said(running.output()), (words) => Effect.log(`${name} ${how} during the run.${words}`)),
        ),
        Effect.interruptible,
        Effect.forkScoped,
      )
    } else if (health !== undefined) {
      yield* Effect.mapError(untilHealthy(probe, bootTimeoutMs), (why) =>
        targetDown(side, { detail: `The ${side} at ${url} ${why}.` }),
      )
    }

    const run = (argv: Argv): Run => runOf(startQuiet(argv, options), settings.timeoutMs, said)
    // Arguments may hold credentials, so only the program is named. The verdict's configuration hash covers them.
    const runs = command === undefined ? { kind: "url", url } : { kind: "command", program: command[0] }
    return {
      unit,
      side,
      url,
      ...(ca === undefined ? {} : { ca }),
      addresses,
      manifest: borrowed === undefined ? runs : { ...runs, uses: borrowed.manifest },
      ...hooksOf(
        side,
        reset !== undefined && "command" in reset ? [run(reset.command)] : [],
        new Map(Object.entries(settings.jobs ?? {}).map(([name, argv]) => [name, run(argv)])),
      ),
    }
  })
