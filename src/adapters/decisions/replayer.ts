import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Replayer } from "../../kernel/services/replayer.ts"
import { Workspace } from "../../kernel/services/workspace.ts"

/** Answers for targets that are decision logic, and leaves the others to `http`. */
export const withDecisions = <E, R>(http: Layer.Layer<Replayer, E, R>): Layer.Layer<Replayer, E, R | Workspace> =>
  Layer.effect(
    Replayer,
    Effect.map(Effect.all([Replayer, Workspace]), ([inner, { root }]) =>
      Replayer.of({
        connect: (target) => {
          const file = target.unit.adapterSettings[target.side].decide
          if (file === undefined) return inner.connect(target)
          return Effect.flatMap(
            Effect.promise(() => import("./connection.ts")),
            ({ connectDecisions }) => connectDecisions(root, file, target),
          )
        },
      }),
    ),
  ).pipe(Layer.provide(http))
