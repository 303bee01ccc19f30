import * as Effect from "effect/Effect"
import { execFile } from "node:child_process"
import { userInfo } from "node:os"

/** Git's user, then the login name. */
export const authorIn = (root: string): Effect.Effect<string> =>
  Effect.async((resume) => {
    execFile("git", ["config", "user.name"], { cwd: root }, (error, stdout) =>
      resume(Effect.sync(() => (error === null && stdout.trim()) || process.env["USER"] || userInfo().username)),
    )
  })
