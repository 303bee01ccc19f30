import * as Effect from "effect/Effect"
import { exitCodeOf } from "../kernel/model/verdict.ts"
import { command } from "./frame/command.ts"
import { liveLayer, unitNamed } from "./services.ts"
import { checkOptions, options } from "./verify/options.ts"
import { verifyUnits } from "./verify/units.ts"

export default command(
  "verify",
  {
    summary: "Replays a fixture set against legacy and the candidate, and gives a verdict.",
    example: "harness verify shop items --ci",
  },
  options,
  (given) =>
    Effect.gen(function* () {
      if (given.changed !== undefined) {
        const { verifyChanged } = yield* Effect.promise(() => import("./verify/changed.ts"))
        return yield* verifyChanged(given.changed, given)
      }
      const unit = yield* unitNamed({ adapter: given.adapter!, unit: given.unit! })
      const { verdict, json, text } = (yield* verifyUnits([unit], given))[0]!
      return { json, text, exitCode: exitCodeOf(verdict) }
    }).pipe(Effect.provide(liveLayer()), (run) => Effect.andThen(checkOptions(given), run)),
)
