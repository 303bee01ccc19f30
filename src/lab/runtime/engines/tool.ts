import * as Effect from "effect/Effect"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import { type Argv, type ChildOptions, finish, startQuiet } from "../child.ts"
import { lastWords } from "../redact.ts"

const TIMEOUT_MS = 30 * 60_000

/** Runs a package manager or a container client, and gives its output. These see no legacy data. */
export const runTool = (
  argv: Argv,
  failure: { readonly doing: string; readonly remedy: string; readonly install?: string },
  options?: ChildOptions,
): Effect.Effect<string, LabBootFailed> =>
  Effect.flatMap(finish(startQuiet(argv, options), TIMEOUT_MS), ({ code, how, output }) =>
    code === 0
      ? Effect.succeed(output)
      : new LabBootFailed({
          detail: `Could not ${failure.doing}: ${argv[0]} ${how}.${lastWords(output)}`,
          remedy: (code === 127 ? failure.install : undefined) ?? failure.remedy,
        }),
  )
