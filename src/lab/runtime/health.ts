import * as Effect from "effect/Effect"
import net from "node:net"
import { hostOf, portOf } from "./url.ts"
import type { Running } from "./child.ts"

/** Succeeds when the service is ready, and otherwise fails with what it found. */
export type Probe = Effect.Effect<void, string>

const causeOf = (error: NodeJS.ErrnoException): string => error.code ?? error.message

export const portIsOpen = (url: URL): Probe =>
  Effect.async((resume) => {
    const socket = net.connect(portOf(url), hostOf(url))
    socket.on("error", (error) => resume(Effect.fail(`port ${portOf(url)} gave ${causeOf(error)}`)))
    socket.on("connect", () => {
      socket.destroy()
      resume(Effect.void)
    })
    return Effect.sync(() => socket.destroy())
  })

export interface HealthRequest {
  readonly url: string
  readonly path: string
  readonly ca?: string | undefined
  readonly headers?: Readonly<Record<string, string>>
  /** The lowest status that means it is not ready. */
  readonly below: number
}

export const pathAnswers = ({ url, path, ca, headers = {}, below }: HealthRequest): Probe =>
  Effect.tryPromise({
    try: async (signal) => {
      const { get } = await (url.startsWith("https:") ? import("node:https") : import("node:http"))
      // The slash keeps a path such as `@host` or `.example.com` from changing where the request goes.
      const address = `${url}/${path.replace(/^\//, "")}`
      return await new Promise<number>((resolve, reject) => {
        get(address, { ca, headers, signal, agent: false }, (response) => {
          resolve(response.statusCode!)
          response.destroy()
        }).on("error", reject)
      })
    },
    catch: (error) => `GET ${path} gave ${causeOf(error as Error)}`,
  }).pipe(Effect.flatMap((status) => (status < below ? Effect.void : Effect.fail(`GET ${path} answered ${status}`))))

/** An attempt may hang on a service that is still starting, so it is cut short. It may also be slow, so the next gets longer. */
const FIRST_ATTEMPT_MS = 5000

/** Probes until the service is ready. Fails, with words that read after its name, when it ends or time runs out. */
export const untilHealthy = (probe: Probe, timeoutMs: number, running?: Running): Probe =>
  Effect.suspend(() => {
    const hung = "its health check did not answer"
    let found = hung
    const polling = Effect.gen(function* () {
      for (let attempts = 0, duration = FIRST_ATTEMPT_MS; ; attempts++) {
        const tried = yield* Effect.either(Effect.timeoutFail(probe, { duration, onTimeout: () => hung }))
        if (tried._tag === "Right") return
        found = tried.left
        if (found === hung) duration *= 2
        yield* Effect.sleep(Math.min(10 + attempts * 2, 200))
      }
    })
    const ends: Probe =
      running === undefined
        ? Effect.never
        : Effect.flatMap(
            Effect.promise(() => running.ended),
            ({ code, how }) => Effect.fail(code === 127 ? how : `${how} before it was ready`),
          )
    return Effect.timeoutFail(Effect.raceFirst(polling, ends), {
      duration: timeoutMs,
      onTimeout: () => `was not ready in ${timeoutMs} ms: ${found}`,
    })
  })
