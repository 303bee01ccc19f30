import * as Effect from "effect/Effect"
import { StorageFailed } from "./failure.ts"

/** Runs one piece of file or network storage work. `action` reads after "Could not". */
export const storage = <A>(action: string, work: () => Promise<A>): Effect.Effect<A, StorageFailed> =>
  Effect.tryPromise({ try: work, catch: (cause) => new StorageFailed({ action, cause }) })

/** For `.catch`: a file that is not there reads as undefined, and any other error stands. */
export const orAbsent = (error: NodeJS.ErrnoException): undefined => {
  if (error.code !== "ENOENT") throw error
  return undefined
}
