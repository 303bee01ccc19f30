import * as Effect from "effect/Effect"
import { workspaceLayer } from "../../adapters/config/workspace.ts"
import { readState } from "../../lab/runtime/stack/state.ts"
import { confirmed } from "../../lab/runtime/stack/status.ts"
import { command } from "../frame/command.ts"
import { orFailed, outcomeOf } from "./outcome.ts"
import { stackNamed, stackWord } from "./stack.ts"

const about = {
  summary: "Say whether a lab is READY, BOOTING, FAILED or DOWN. Only READY exits 0.",
  example: "harness lab status forex",
}

export default command("status", about, { stack: stackWord }, ({ stack }) =>
  Effect.gen(function* () {
    return outcomeOf(stack, yield* confirmed(yield* stackNamed(stack), yield* readState(stack)))
  }).pipe(orFailed(stack), Effect.provide(workspaceLayer())),
)
