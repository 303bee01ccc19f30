import type * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import type { BundleDescription } from "../bundle/contents.ts"
import type { BundleRef } from "../bundle/shelf.ts"
import { type FixtureAction, logAction, UNKNOWN_UNIT } from "../fixtures/audit-event.ts"

/** A step that takes only a bundle's copy is logged under the verdict's id, since the set itself is untouched by it. */
export const logBundleAction = (
  action: FixtureAction,
  { verdictId }: BundleRef,
  description: BundleDescription | undefined,
  count: number,
): Effect.Effect<void, Failure, Workspace | WorkLedger> =>
  logAction(action, { ...(description ?? UNKNOWN_UNIT), hash: verdictId }, count)
