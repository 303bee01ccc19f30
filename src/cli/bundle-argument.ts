import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { existsSync, realpathSync } from "node:fs"
import path from "node:path"
import { findRoot, workspaceLayer } from "../adapters/config/workspace.ts"
import { locateBundle } from "../evidence/bundle/shelf.ts"
import type { Failure } from "../kernel/model/failure.ts"

/** A configuration is code, so one that came inside the bundle must never load. */
const hasOwnWorkspace = (bundle: string): boolean => {
  const root = findRoot(process.cwd())
  return root !== undefined && !(existsSync(bundle) && (root + path.sep).startsWith(realpathSync(bundle) + path.sep))
}

/**
 * Runs `work` on the bundle that a user named, by its location or, inside a workspace, by its verdict's id.
 * `if-needed` loads the workspace only to look up an id or a bucket.
 */
export const withBundle = <A>(
  typed: string,
  workspace: "if-present" | "if-needed" | "never",
  work: (location: string) => Effect.Effect<A, Failure, Scope.Scope>,
): Effect.Effect<A, Failure> => {
  const isHere = existsSync(typed)
  if (workspace === "never" || (workspace === "if-needed" && isHere) || !hasOwnWorkspace(typed)) {
    return Effect.scoped(work(typed))
  }
  const location = isHere || /[/\\]|\.zst$/.test(typed) ? Effect.succeed(typed) : locateBundle(typed)
  return location.pipe(Effect.flatMap(work), Effect.scoped, Effect.provide(workspaceLayer()))
}
