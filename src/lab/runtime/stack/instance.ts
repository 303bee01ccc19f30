import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { chmod, copyFile, mkdir, mkdtemp, stat } from "node:fs/promises"
import path from "node:path"
import type { StorageFailed } from "../../../kernel/model/failure.ts"
import { storage } from "../../../kernel/model/storage.ts"
import { type Argv, finish, type Running, watchdog } from "../child.ts"
import { compose } from "../engines/compose.ts"
import type { Engine } from "../engines/engine.ts"
import { type Cache, usersCache } from "../engines/runtimes.ts"
import { sandbox } from "../engines/sandbox.ts"
import { pathAnswers, type Probe } from "../health.ts"
import { addressVariables } from "../hooks.ts"
import type { Stack } from "./stack.ts"

/** One running copy of a stack. It is plain data, so another process can use a lab that is up. */
export interface Instance {
  readonly folder: string
  /** Where each service and bridge is, from outside and from inside. */
  readonly addresses: Record<string, string>
  readonly inside: Record<string, string>
}

export const engineOf = (stack: Stack, cache: Cache = usersCache()): Engine =>
  stack.manifest.compose === undefined ? sandbox(stack, cache) : compose(stack)

export const socketOf = (instance: Instance, name: string): string => path.join(instance.folder, "sockets", name)

/** Whatever the umask, the lab's user has to get at these. The folder above them keeps everybody else out. */
const makeFolder = async (folder: string, mode: number): Promise<void> => {
  await mkdir(folder, { recursive: true })
  await chmod(folder, mode)
}

const copyFiles = async (stack: Stack, to: string): Promise<void> => {
  await makeFolder(to, 0o755)
  for (const file of Object.keys(stack.files)) {
    for (let at = path.dirname(file); at !== "."; at = path.dirname(at)) await makeFolder(path.join(to, at), 0o755)
    await copyFile(path.join(stack.folder, file), path.join(to, file))
    await chmod(path.join(to, file), (await stat(path.join(to, file))).mode & 0o100 ? 0o755 : 0o644)
  }
}

/** The folder of a new instance, with a copy of the stack's files, so that an edit cannot reach a running lab. */
export const makeInstance = (stack: Stack): Effect.Effect<Instance, StorageFailed, Scope.Scope> =>
  Effect.gen(function* () {
    // Neither the workspace nor TMPDIR will do: the path of a Unix socket ends at about 100 bytes.
    const folder = yield* storage("make a folder in /tmp", () => mkdtemp("/tmp/parity-lab-"))
    yield* Effect.acquireRelease(
      Effect.sync(() => watchdog('command -p rm -rf "$1"', [folder])),
      (guard) => Effect.promise(guard.release),
    )
    yield* storage(`copy the files of ${stack.name}`, async () => {
      await makeFolder(path.join(folder, "sockets"), 0o777)
      await copyFiles(stack, path.join(folder, "files"))
    })
    return { folder, addresses: {}, inside: {} }
  })

/** Starts a command in a service's place, with its environment. */
export const startIn = (
  stack: Stack,
  instance: Instance,
  service: string,
  argv: Argv,
): Effect.Effect<Running, never, Scope.Scope> =>
  Effect.suspend(() => {
    const port = instance.inside[service]?.split(":")[1]
    const env = {
      ...addressVariables(instance.inside),
      ...(port === undefined ? {} : { PORT: port }),
      ...stack.manifest.env,
      ...stack.manifest.services[service]!.env,
    }
    return engineOf(stack).run(instance.folder, argv, { service, env })
  })

/** A service's health check: its own, or else that its port is open. */
export const probeOf = (stack: Stack, instance: Instance, service: string): Probe =>
  Effect.suspend(() => {
    const { health, bootTimeoutMs } = stack.manifest.services[service]!
    const passes = (start: ReturnType<typeof startIn>, what: (how: string) => string): Probe =>
      Effect.flatMap(finish(start, bootTimeoutMs), (end) => (end.code === 0 ? Effect.void : Effect.fail(what(end.how))))
    if (health !== undefined) {
      return "path" in health
        ? pathAnswers({ url: `http://${instance.addresses[service]}`, path: health.path, below: 400 })
        : passes(startIn(stack, instance, service, health.command), (how) => `its health command ${how}`)
    }
    const address = instance.inside[service]
    if (address === undefined) return Effect.void
    // Asked inside, because a forward accepts a connection whether or not anything stands behind it.
    const connect = engineOf(stack).run(instance.folder, ["socat", "-u", "/dev/null", `TCP:${address}`])
    return passes(connect, () => `nothing listens on ${address}`)
  })
