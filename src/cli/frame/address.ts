import * as Effect from "effect/Effect"
import { InvalidInput } from "../../kernel/model/failure.ts"

/** The value of `--listen`. A port alone means loopback. */
export const parseAddress = (
  text: string,
): Effect.Effect<{ readonly host: string; readonly port: number }, InvalidInput> => {
  const [, host, port] = /^(?:\[?([^/]*?)\]?:)?(\d{1,5})$/.exec(text) ?? []
  return port !== undefined && Number(port) < 65_536
    ? Effect.succeed({ host: host || "127.0.0.1", port: Number(port) })
    : new InvalidInput({ problem: "--listen takes HOST:PORT.", next: "Write it as 127.0.0.1:8080." })
}
