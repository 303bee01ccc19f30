import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Observer } from "../../kernel/services/observer.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { tapNamesOf } from "../../kernel/settings/taps.ts"

export const ObserverLive: Layer.Layer<Observer, never, Workspace> = Layer.effect(
  Observer,
  Effect.map(Workspace, (workspace) => ({
    watch: (target) =>
      tapNamesOf(target.unit).length === 0
        ? Effect.succeed(undefined)
        : Effect.promise(() => import("./watch.ts")).pipe(
            Effect.flatMap(({ openWatch }) => openWatch(target)),
            Effect.provideService(Workspace, workspace),
          ),
  })),
)
