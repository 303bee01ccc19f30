import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { Evidence } from "../../kernel/services/evidence.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { attestSelfCheck, findSelfCheck } from "./self-checks.ts"
import { beginBundle } from "./writer.ts"

/** Bundles under .harness/, in a folder of the caller's choice, or in the shared store. */
export const EvidenceLive: Layer.Layer<Evidence, never, Workspace> = Layer.effect(
  Evidence,
  Effect.map(Workspace, (workspace) => {
    const here = Effect.provideService(Workspace, workspace)
    return {
      begin: (options) => here(beginBundle(options)),
      runs: (adapter) =>
        Stream.unwrap(Effect.promise(async () => (await import("./runs.ts")).storedRuns(adapter))).pipe(
          Stream.provideService(Workspace, workspace),
        ),
      attestSelfCheck: (claim) => here(attestSelfCheck(claim)),
      findSelfCheck: (claim) => here(findSelfCheck(claim)),
    }
  }),
)
