import * as Effect from "effect/Effect"
import { createJiti } from "jiti"
import path from "node:path"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"

/** Loads TypeScript or JavaScript on any supported Node. The compiled form is cached with the workspace's local data. */
export const loadModule = (root: string, file: string): Effect.Effect<Record<string, unknown>, InvalidInput> =>
  Effect.tryPromise({
    try: () =>
      createJiti(root, { fsCache: path.join(root, ".harness", "cache"), moduleCache: false }).import<
        Record<string, unknown>
      >(path.resolve(root, file)),
    catch: (cause) =>
      new InvalidInput({
        problem: `${file} does not load: ${messageOf(cause)}`,
        next: "Mend it, then run the command again.",
      }),
  })
