import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { existsSync } from "node:fs"
import { findRoot, workspaceLayer } from "../adapters/config/workspace.ts"
import { locateBundle } from "../evidence/bundle/shelf.ts"
import type { Failure } from "../kernel/model/failure.ts"

const mayBeVerdictId = (typed: string): boolean => !/[/\\]|\.zst$/.test(typed) && !existsSync(typed)

/** Runs `work` on the bundle that a user named, by its location or, inside a workspace, by its verdict's id. */
export const withBundle = <A>(
  typed: string,
  workspace: "if-present" | "never",
  work: (location: string) => Effect.Effect<A, Failure, Scope.Scope>,
): Effect.Effect<A, Failure> => {
  if (workspace === "never" || findRoot(process.cwd()) === undefined) return Effect.scoped(work(typed))
  const location = mayBeVerdictId(typed) ? locateBundle(typed) : Effect.succeed(typed)
  return location.pipe(Effect.flatMap(work), Effect.scoped, Effect.provide(workspaceLayer()))
}
