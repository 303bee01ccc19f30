import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { randomInt } from "node:crypto"
import dgram from "node:dgram"
import net from "node:net"

export const LOOPBACK = "127.0.0.1"

export const canListen = (port: number): Promise<boolean> =>
  new Promise((resolve) => {
    const server = net.createServer().on("error", () => resolve(false))
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)))
  })

/**
 * A port for a program that is not listening yet. It is below the range that the kernel hands out, and the UDP port of
 * the same number is held until `release` or the end of this process, which keeps every other harness from choosing it.
 */
export const reservePort = async (): Promise<{ readonly port: number; readonly release: () => void }> => {
  for (;;) {
    const port = randomInt(10_000, 32_768)
    const claim = dgram.createSocket("udp4").unref()
    const isTaken = await new Promise<boolean>((resolve) =>
      claim
        .on("error", ({ code }: NodeJS.ErrnoException) => resolve(code === "EADDRINUSE"))
        .bind(port, LOOPBACK, () => resolve(false)),
    )
    if (!isTaken && (await canListen(port))) return { port, release: () => claim.close() }
    claim.close()
  }
}

export const freePort: Effect.Effect<number, never, Scope.Scope> = Effect.map(
  Effect.acquireRelease(Effect.promise(reservePort), ({ release }) => Effect.sync(release)),
  ({ port }) => port,
)
