import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { randomInt } from "node:crypto"
import net from "node:net"

export const LOOPBACK = "127.0.0.1"

/** Ports promised to programs that may not be listening yet. */
const claimed = new Set<number>()

/** Holds a port for one program until the scope closes. False if another of this run has it. */
export const claimPort = (port: number): Effect.Effect<boolean, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => !claimed.has(port) && claimed.add(port).has(port)),
    (mine) => Effect.sync(() => mine && claimed.delete(port)),
  )

export const canListen = (port: number): Effect.Effect<boolean> =>
  Effect.async((resume) => {
    const server = net.createServer().on("error", () => resume(Effect.succeed(false)))
    server.listen(port, LOOPBACK, () => server.close(() => resume(Effect.succeed(true))))
  })

/** Below the range that the kernel hands out, so that no other socket comes by it before its program listens. */
export const freePort: Effect.Effect<number, never, Scope.Scope> = Effect.gen(function* () {
  for (;;) {
    const port = randomInt(10_000, 32_768)
    if ((yield* claimPort(port)) && (yield* canListen(port))) return port
  }
})
