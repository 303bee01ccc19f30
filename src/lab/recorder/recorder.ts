import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Recorder } from "../../kernel/services/recorder.ts"
import { Workspace } from "../../kernel/services/workspace.ts"

/** The recorder that each adapter's `recorder` setting names, loaded when it first listens. */
export const RecorderLive: Layer.Layer<Recorder, never, Workspace> = Layer.effect(
  Recorder,
  Effect.map(Workspace, (workspace) => ({
    listen: (options) =>
      Effect.gen(function* () {
        const { recorder = "built-in" } = options.target.unit.adapterSettings
        const layer: Layer.Layer<Recorder, never, Workspace> = yield* Effect.promise(async () =>
          recorder === "built-in"
            ? (await import("./proxy.ts")).RecorderProxy
            : (await import("./mitmproxy.ts")).RecorderMitmproxy,
        )
        const built = yield* Effect.provideService(Layer.build(layer), Workspace, workspace)
        return yield* Context.get(built, Recorder).listen(options)
      }),
  })),
)
