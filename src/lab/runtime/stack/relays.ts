import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import net from "node:net"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import { INSIDE } from "../engines/engine.ts"
import { type Probe, untilHealthy } from "../health.ts"
import { freePort, LOOPBACK } from "../ports.ts"
import { lastWords } from "../redact.ts"
import { engineOf, type Instance, socketOf } from "./instance.ts"
import type { Stack } from "./stack.ts"

// A lab has no network but its own loopback. Each way in or out is a Unix socket with a relay on either side.

const RELAY_START_MS = 60_000

const relayOutside = (
  listen: net.ListenOptions,
  to: net.NetConnectOpts,
): Effect.Effect<net.Server, LabBootFailed, Scope.Scope> =>
  Effect.gen(function* () {
    const open = new Set<net.Socket>()
    const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
      const far = net.connect({ ...to, allowHalfOpen: true }).setNoDelay()
      for (const [one, other] of [[near, far] as const, [far, near] as const]) {
        open.add(one)
        one.on("error", () => other.destroy()).on("close", () => open.delete(one))
        one.pipe(other)
      }
    })
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        server.close()
        for (const socket of open) socket.destroy()
      }),
    )
    return yield* Effect.async<net.Server, LabBootFailed>((resume) => {
      server.on("error", ({ message }) => resume(new LabBootFailed({ detail: `A relay failed: ${message}.` })))
      server.listen(listen, () => resume(Effect.succeed(server)))
    })
  })

const relayInside = (
  stack: Stack,
  instance: Instance,
  [listen, to]: readonly [string, string],
): Effect.Effect<void, LabBootFailed, Scope.Scope> =>
  Effect.gen(function* () {
    // By default socat gives up on an answer half a second after the asking side has closed its half.
    const argv = ["socat", "-d", "-d", "-t", "60", "-b", "65536", `${listen},fork,backlog=512`, to]
    const running = yield* engineOf(stack).run(instance.folder, argv)
    const probe: Probe = Effect.suspend(() =>
      running.output().includes("listening on") ? Effect.void : Effect.fail("it is silent"),
    )
    yield* Effect.mapError(
      untilHealthy(probe, RELAY_START_MS, running),
      (why) => new LabBootFailed({ detail: `The lab's relay (socat) ${why}.${lastWords(running.output())}` }),
    )
  })

/** Leads a loopback port outside (any free one, if it is 0) to a service's port inside. */
export const forward = (
  stack: Stack,
  instance: Instance,
  service: string,
  port: number,
): Effect.Effect<void, LabBootFailed, Scope.Scope> =>
  Effect.gen(function* () {
    const ends = [
      `UNIX-LISTEN:${INSIDE.sockets}/${service},mode=666`,
      `TCP:${instance.inside[service]},nodelay`,
    ] as const
    const server = yield* relayOutside({ host: LOOPBACK, port }, { path: socketOf(instance, service) })
    yield* relayInside(stack, instance, ends)
    instance.addresses[service] = `${LOOPBACK}:${(server.address() as net.AddressInfo).port}`
  })

/** Leads a port inside to one loopback port outside, where a shadow-tap listens for the length of a run. */
export const bridge = (
  stack: Stack,
  instance: Instance,
  name: string,
  port: number,
): Effect.Effect<void, LabBootFailed, Scope.Scope> =>
  Effect.gen(function* () {
    const outside = yield* freePort
    yield* relayOutside({ path: socketOf(instance, name), writableAll: true }, { host: LOOPBACK, port: outside })
    const ends = [`TCP-LISTEN:${port},bind=${LOOPBACK},reuseaddr,nodelay`, `UNIX:${INSIDE.sockets}/${name}`] as const
    yield* relayInside(stack, instance, ends)
    instance.inside[name] = `${LOOPBACK}:${port}`
    instance.addresses[name] = `${LOOPBACK}:${outside}`
  })
