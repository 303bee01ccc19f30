import * as Effect from "effect/Effect"
import { InvalidInput, StorageFailed } from "../../kernel/model/failure.ts"
import { isNotInstalled } from "../../kernel/model/optional-package.ts"
import type { Settings } from "../../kernel/settings/settings.ts"

export type TemporalSettings = NonNullable<Settings["runner"]>["temporal"]

export const taskQueueOf = ({ taskQueue = "parity-harness" }: TemporalSettings): string => taskQueue

const PACKAGES = ["activity", "client", "worker", "workflow"].map((name) => `@temporalio/${name}`).join(" ")

/** Loads one of the optional packages. */
export const optional = <A>(load: () => Promise<A>): Effect.Effect<A, InvalidInput | StorageFailed> =>
  Effect.tryPromise({
    try: load,
    catch: (cause) =>
      isNotInstalled(cause)
        ? new InvalidInput({
            problem: "`runner.temporal` needs Temporal's SDK, which is not installed.",
            next: `Run \`npm install ${PACKAGES}\` where parity-harness is installed.`,
          })
        : new StorageFailed({ action: "load Temporal's SDK", cause }),
  })

/** Temporal wraps an activity's failure in the workflow's, and that in the client's. */
const rootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error

/** One call to Temporal. `action` reads after "Could not". */
export const temporal = <A>(
  action: string,
  call: (signal: AbortSignal) => Promise<A>,
): Effect.Effect<A, StorageFailed> =>
  Effect.tryPromise({ try: call, catch: (error) => new StorageFailed({ action, cause: rootCause(error) }) })
