import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import { InvalidInput } from "../model/failure.ts"
import type { Secret } from "./primitives.ts"

export const reveal = (secret: Secret): Effect.Effect<string, InvalidInput> =>
  typeof secret === "string"
    ? Effect.succeed(secret)
    : Effect.mapError(
        Config.string(secret.env),
        () =>
          new InvalidInput({
            problem: `harness.config.ts reads the environment variable ${secret.env}, which is not set.`,
            next: "Set it, then run the command again.",
          }),
      )

export const revealAll = (
  secrets: Readonly<Record<string, Secret>> = {},
): Effect.Effect<Record<string, string>, InvalidInput> =>
  Effect.all(Object.fromEntries(Object.entries(secrets).map(([name, secret]) => [name, reveal(secret)])))
