import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Masker } from "../../kernel/services/masker.ts"
import { Oracles } from "../../kernel/services/oracles.ts"
import type { Replayer } from "../../kernel/services/replayer.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"

type Needs = Workspace | Masker | Replayer

export const OraclesLive: Layer.Layer<Oracles, never, Needs> = Layer.effect(
  Oracles,
  Effect.map(Effect.context<Needs>(), (context) => ({
    check: (unit, targets) =>
      (unit.settings.oracles ?? []).length === 0
        ? Effect.succeed([])
        : Effect.promise(() => import("./check.ts")).pipe(
            Effect.flatMap(({ checkOracles }) => checkOracles(unit, targets)),
            Effect.provide(context),
          ),
  })),
)
